//! Probes: extra instructions that tell a [`Recorder`] what a traced render reads and prints.
//!
//! They go into a separate copy of the bytecode, so that serving never runs them.

use minijinja::machinery::{Instruction, Instructions};
use minijinja::{Environment, Error, State, Value};

use super::context::{Fuel, Root, printed, raise};
use super::guards;
use super::parser::bytes;
use crate::template::origins::Recorder;

const VARIABLE: &str = "#variable";
const FIELD: &str = "#field";
const ITEM: &str = "#item";
const CONDITION: &str = "#condition";
const ITERATE: &str = "#iterate";
const ASSIGN: &str = "#assign";
const OPEN: &str = "#open";
const CLOSE: &str = "#close";
const PRINT: &str = "#print";

fn record(state: &State, event: impl FnOnce(&Recorder)) {
    if let Some(recorder) = Root::of(state).ok().and_then(|root| root.recorder.clone()) {
        event(&recorder);
    }
}

pub fn install(env: &mut Environment) {
    let mut unary = |name, event: fn(&Recorder, &Value)| {
        env.add_filter(name, move |state: &mut State, value: &Value| {
            record(state, |recorder| event(recorder, value))
        });
    };
    unary(VARIABLE, Recorder::variable);
    unary(CONDITION, |recorder, _| recorder.condition());
    unary(ITERATE, Recorder::iterate);
    unary(ASSIGN, Recorder::assign);
    unary(OPEN, |recorder, _| recorder.open());
    unary(CLOSE, Recorder::close);
    let field = |state: &mut State, subject: &Value, value: Value, key: &Value| {
        record(state, |recorder| recorder.field(subject, key, &value));
        value
    };
    env.add_filter(FIELD, field);
    env.add_filter(
        ITEM,
        move |state: &mut State, subject: &Value, key: &Value| {
            field(
                state,
                subject,
                subject.get_item(key).unwrap_or_default(),
                key,
            )
        },
    );
    env.add_filter(PRINT, print);
}

fn print(
    state: &mut State,
    value: &Value,
    start: usize,
    end: usize,
    is_plain: bool,
) -> Result<(), Error> {
    let text = printed(value, &mut Fuel(state)).map_err(raise)?;
    let partial = Some(state.name()).filter(|name| !name.is_empty());
    record(state, |recorder| match is_plain {
        true => recorder.print_plain(partial, start..end, &text),
        false => recorder.print(partial, start..end, &text),
    });
    Ok(())
}

/// What replaces the instruction at `pc` of code that already has its guards, if anything does.
pub fn replacement<'s>(code: &Instructions<'s>, pc: u32) -> Option<Vec<Instruction<'s>>> {
    use Instruction::*;
    let step = code.get(pc)?.clone();
    let call = guards::call;
    // These leave the stack as it was.
    let on_top = |name| vec![DupTop, call(name, 1), DiscardTop];
    let open = vec![LoadConst(().into()), call(OPEN, 1), DiscardTop];
    let print = |is_plain: bool| {
        let range = bytes(code.get_span(pc).unwrap_or_default());
        let place = [range.start.into(), range.end.into(), is_plain.into()];
        let constants = place.into_iter().map(LoadConst);
        constants.chain([call(PRINT, 4), DiscardTop]).collect()
    };
    let own = vec![step.clone()];
    let previous = code.get(pc.wrapping_sub(1));
    let parts = match step {
        EmitRaw(text) => vec![vec![LoadConst(text.into())], print(true), own],
        Emit => {
            // The guards print long plain text as a constant.
            let written = code
                .source()
                .get(bytes(code.get_span(pc).unwrap_or_default()));
            let is_plain = matches!(previous, Some(LoadConst(it)) if it.as_str() == written);
            vec![vec![DupTop], print(is_plain), own]
        }
        Lookup(_) => vec![own, on_top(VARIABLE)],
        GetAttr(name) => vec![vec![DupTop, step, LoadConst(name.into()), call(FIELD, 3)]],
        ApplyFilter(guards::ATTRIBUTE, ..) => {
            let name = previous?.clone();
            vec![vec![
                DiscardTop,
                DupTop,
                name.clone(),
                step,
                name,
                call(FIELD, 3),
            ]]
        }
        GetItem => vec![vec![call(ITEM, 2)]],
        JumpIfFalse(_) => vec![on_top(CONDITION), own],
        PushLoop(_) => vec![on_top(ITERATE), own],
        StoreLocal(_) | ApplyFilter(guards::STORED, ..) => vec![on_top(ASSIGN), own],
        BeginCapture(_) => vec![open, own],
        EndCapture => vec![own, on_top(CLOSE)],
        CallFunction(..) | CallMethod(..) | CallObject(_) | ApplyFilter(guards::INCLUDE, ..) => {
            vec![open, own, on_top(CLOSE)]
        }
        _ => return None,
    };
    Some(parts.concat())
}
