//! Sorts by the same comparisons, in the same order, as PHP.
//!
//! The popular `a > b ? 1 : -1` contradicts itself on equal items, and so does comparing text with
//! numbers. The result then depends on the algorithm, so no other would give Twig's.

use crate::template::error::Outcome;

/// Whether the first of two items belongs after the second.
type After<'a> = &'a mut dyn FnMut(usize, usize) -> Outcome<bool>;

/// A quicksort that leaves short runs to insertion.
pub fn sort(mut items: &mut [usize], after: After) -> Outcome<()> {
    while items.len() > 16 {
        let pivot = partition(items, after)?;
        let (low, high) = items.split_at_mut(pivot);
        let mut parts = [low, &mut high[1..]];
        // Recursing on the smaller part bounds the depth.
        parts.sort_by_key(|part| part.len());
        let [smaller, larger] = parts;
        sort(smaller, after)?;
        items = larger;
    }
    match items.len() {
        length @ ..=5 => sort_few(items, &[0, 1, 2, 3, 4][..length], after),
        length => (1..length).try_for_each(|at| insert(&mut items[..=at], after)),
    }
}

/// Orders the items at up to five places.
fn sort_few(items: &mut [usize], places: &[usize], after: After) -> Outcome<()> {
    let mut done = 1;
    if let [a, b, c, ..] = *places {
        done = 2;
        if after(items[a], items[b])? {
            done = 3;
            let is_reversed = !after(items[c], items[b])?;
            items.swap(a, if is_reversed { c } else { b });
            if !is_reversed && after(items[b], items[c])? {
                items.swap(b, c);
            }
        }
    }
    for last in done..places.len() {
        for &[a, b] in places[..=last].array_windows().rev() {
            if !after(items[a], items[b])? {
                break;
            }
            items.swap(a, b);
        }
    }
    Ok(())
}

/// Moves the last item back to its place. From the seventh on, the search takes two steps at once.
fn insert(items: &mut [usize], after: After) -> Outcome<()> {
    let last = items.len() - 1;
    let (item, mut at) = (items[last], last);
    while at > 0 {
        if last < 6 || at == last {
            if !after(items[at - 1], item)? {
                break;
            }
            at -= 1;
        } else if at == 1 {
            at = after(item, items[0])?.into();
            break;
        } else if after(items[at - 2], item)? {
            at -= 2;
        } else {
            at -= usize::from(after(items[at - 1], item)?);
            break;
        }
    }
    items[at..].rotate_right(1);
    Ok(())
}

/// Splits the items around the median of a few, and returns where that ends up.
fn partition(items: &mut [usize], after: After) -> Outcome<usize> {
    let (middle, last) = (items.len() / 2, items.len() - 1);
    match items.len() {
        ..1024 => sort_few(items, &[0, middle, last], after),
        _ => sort_few(
            items,
            &[0, middle / 2, middle, middle + middle / 2, last],
            after,
        ),
    }?;
    items.swap(1, middle);
    let (pivot, mut low, mut high) = (items[1], 2, last);
    while low < high {
        if after(pivot, items[low])? {
            low += 1;
            continue;
        }
        high -= 1;
        while low < high && after(items[high], pivot)? {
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
