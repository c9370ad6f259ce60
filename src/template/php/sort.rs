//! Sorts by the same comparisons, in the same order, as PHP.
//!
//! The popular `a > b ? 1 : -1` contradicts itself on equal items, and so does comparing text with
//! numbers. The result then depends on the algorithm, so only PHP's gives Twig's result.

use crate::template::error::Result;

/// Whether the first of two items belongs after the second.
type IsGreater<'a> = &'a mut dyn FnMut(usize, usize) -> Result<bool>;

/// A quicksort that uses insertion sort for short runs.
pub fn sort(mut items: &mut [usize], is_greater: IsGreater) -> Result<()> {
    while items.len() > 16 {
        let pivot = partition(items, is_greater)?;
        let (low, high) = items.split_at_mut(pivot);
        let mut parts = [low, &mut high[1..]];
        // Recursing on the smaller part bounds the depth.
        parts.sort_by_key(|part| part.len());
        let [smaller, larger] = parts;
        sort(smaller, is_greater)?;
        items = larger;
    }
    match items.len() {
        length @ ..=5 => sort_few(items, &[0, 1, 2, 3, 4][..length], is_greater),
        length => (1..length).try_for_each(|at| insert(&mut items[..=at], is_greater)),
    }
}

/// Orders the items at up to five places.
fn sort_few(items: &mut [usize], positions: &[usize], is_greater: IsGreater) -> Result<()> {
    let mut done = 1;
    if let [a, b, c, ..] = *positions {
        done = 2;
        if is_greater(items[a], items[b])? {
            done = 3;
            let is_reversed = !is_greater(items[c], items[b])?;
            items.swap(a, if is_reversed { c } else { b });
            if !is_reversed && is_greater(items[b], items[c])? {
                items.swap(b, c);
            }
        }
    }
    for last in done..positions.len() {
        for &[a, b] in positions[..=last].array_windows().rev() {
            if !is_greater(items[a], items[b])? {
                break;
            }
            items.swap(a, b);
        }
    }
    Ok(())
}

/// Inserts the last item among the sorted ones. From the seventh item on, it searches in steps of two.
fn insert(items: &mut [usize], is_greater: IsGreater) -> Result<()> {
    let last = items.len() - 1;
    let (item, mut at) = (items[last], last);
    while at > 0 {
        if last < 6 || at == last {
            if !is_greater(items[at - 1], item)? {
                break;
            }
            at -= 1;
        } else if at == 1 {
            at = is_greater(item, items[0])?.into();
            break;
        } else if is_greater(items[at - 2], item)? {
            at -= 2;
        } else {
            at -= usize::from(is_greater(items[at - 1], item)?);
            break;
        }
    }
    items[at..].rotate_right(1);
    Ok(())
}

/// Splits the items around the median of a few, and returns where that ends up.
fn partition(items: &mut [usize], is_greater: IsGreater) -> Result<usize> {
    let (middle, last) = (items.len() / 2, items.len() - 1);
    let five_samples = [0, middle / 2, middle, middle + middle / 2, last];
    match items.len() {
        ..1024 => sort_few(items, &[0, middle, last], is_greater),
        _ => sort_few(items, &five_samples, is_greater),
    }?;
    items.swap(1, middle);
    let (pivot, mut low, mut high) = (items[1], 2, last);
    while low < high {
        if is_greater(pivot, items[low])? {
            low += 1;
            continue;
        }
        high -= 1;
        while low < high && is_greater(items[high], pivot)? {
            high -= 1;
        }
        if low < high {
            items.swap(low, high);
            low += 1;
        }
    }
    items.swap(1, low - 1);
    Ok(low - 1)
}
