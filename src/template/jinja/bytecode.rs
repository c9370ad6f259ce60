//! Compiles Jinja to minijinja's bytecode, patches it to call the guards, and runs it.
//!
//! Each partial is compiled here and passed to minijinja as a block. A partial that minijinja
//! loaded by itself would be neither checked nor patched.

use std::collections::BTreeMap;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock};

use minijinja::machinery::{
    CodeGenerator, Instruction, Instructions, Span, eval, make_string_output,
};
use minijinja::{AutoEscape, Value};
use self_cell::self_cell;

use super::context::Root;
use super::guards::call as guard;
use super::parser::{bytes, parse_checked};
use super::{environment, guards, probes};
use crate::template::error::{BoxedError, Result, render_error};
use crate::template::limits::{Budget, Meter};
use crate::template::origins::Recorder;
use crate::template::{Scope, lexer};

/// The name of a prompt's own template. A partial's name is its path.
const PROMPT: &str = "";

/// In a loop, literal text longer than this counts towards the size limit as it is printed.
const SHORT_TEXT: usize = 32;

struct Patched<'s> {
    instructions: Instructions<'s>,
    includes: bool,
}

self_cell!(
    struct Code {
        owner: Arc<str>,
        #[covariant]
        dependent: Patched,
    }
);

/// A prompt's template, which its analysis has found free of errors.
pub struct Program {
    source: Arc<str>,
    /// Built on first use, since minijinja reserves 12 KB for it and most prompts are only listed.
    code: OnceLock<Result<Code>>,
}

impl Program {
    pub fn new(source: &str) -> Self {
        Self {
            source: source.into(),
            code: OnceLock::new(),
        }
    }

    pub fn render(&self, scope: &Scope, budget: &mut Budget) -> Result<String> {
        let build = || Code::try_new(self.source.clone(), |source| compile(PROMPT, source, false));
        let code = self.code.get_or_init(build).as_ref();
        let code = code.map_err(BoxedError::clone)?.borrow_dependent();
        self.run(code, scope, budget, None)
    }

    pub fn trace(
        &self,
        scope: &Scope,
        budget: &mut Budget,
        recorder: Arc<Recorder>,
    ) -> Result<String> {
        let code = compile(PROMPT, &self.source, true)?;
        self.run(&code, scope, budget, Some(recorder))
    }

    fn run(
        &self,
        code: &Patched,
        scope: &Scope,
        budget: &mut Budget,
        recorder: Option<Arc<Recorder>>,
    ) -> Result<String> {
        let (effort, no_blocks) = (budget.effort(), BTreeMap::new());
        let blocks = match code.includes {
            true => scope
                .partials
                .as_jinja(recorder.is_some())
                .borrow_dependent(),
            false => &no_blocks,
        };
        let mut text = String::with_capacity(self.source.len() + 256);
        let run = AssertUnwindSafe(|| {
            let (_, state) = eval(
                environment::get(effort),
                &code.instructions,
                Value::from_object(Root::new(scope, effort, code.includes, recorder)),
                blocks,
                &mut make_string_output(&mut text),
                AutoEscape::None,
            )?;
            Ok(state.fuel_levels().map_or(0, |(spent, _)| spent as usize))
        });
        match catch_unwind(run) {
            Ok(Ok(steps)) => budget.spend(steps).map(|()| text),
            Ok(Err(error)) => Err(environment::convert_error(&error, effort)),
            Err(_) => Err(render_error("the template engine cannot run this template")),
        }
    }
}

type Blocks<'s> = BTreeMap<&'s str, Instructions<'s>>;

self_cell!(
    pub struct CompiledPartials {
        owner: Vec<(String, Arc<str>)>,
        #[covariant]
        dependent: Blocks,
    }
);

impl CompiledPartials {
    /// Takes the name and source of each partial that has no errors.
    pub fn compile(sources: Vec<(String, Arc<str>)>, has_probes: bool) -> Self {
        Self::new(sources, |sources| {
            let sources = sources.iter().map(|(name, source)| (&**name, &**source));
            sources
                .filter_map(|(name, source)| {
                    Some((name, compile(name, source, has_probes).ok()?.instructions))
                })
                .collect()
        })
    }
}

fn compile<'s>(name: &'s str, source: &'s str, has_probes: bool) -> Result<Patched<'s>> {
    let mut generator = CodeGenerator::new(name, source);
    generator.compile_stmt(&parse_checked(source)?);
    let mut patched = patch(generator.finish().0);
    if has_probes {
        let code = &mut patched.instructions;
        for pc in 0..steps(code).count() as u32 {
            if let Some(steps) = probes::replacement(code, pc) {
                replace(code, pc, steps);
            }
        }
    }
    Ok(patched)
}

fn steps<'c, 's>(code: &'c Instructions<'s>) -> impl Iterator<Item = &'c Instruction<'s>> {
    (0..).map_while(|pc| code.get(pc))
}

fn place(code: &Instructions, pc: u32) -> Range<usize> {
    bytes(span_near(code, pc))
}

/// Some instructions have no span. The next one that has a span is in the same tag.
fn span_near(code: &Instructions, pc: u32) -> Span {
    let mut spans = (pc..pc + 8).filter_map(|pc| code.get_span(pc));
    spans.next().unwrap_or_default()
}

/// A longer replacement goes at the end and is reached by a jump, so that existing jump targets
/// stay valid.
fn replace<'s>(code: &mut Instructions<'s>, pc: u32, steps: Vec<Instruction<'s>>) {
    let span = span_near(code, pc);
    let replacement = match <[Instruction; 1]>::try_from(steps) {
        Ok([only]) => only,
        Err(steps) => {
            let steps = steps.into_iter().chain([Instruction::Jump(pc + 1)]);
            let places: Vec<u32> = steps.map(|step| code.add_with_span(step, span)).collect();
            Instruction::Jump(places[0])
        }
    };
    if let Some(step) = code.get_mut(pc) {
        *step = replacement;
    }
}

/// Makes instructions call the guards.
fn patch(mut code: Instructions) -> Patched {
    use Instruction::*;
    let is_partial = code.name() != PROMPT;
    let all = || steps(&code);
    let repeats = is_partial || all().any(|step| matches!(step, PushLoop(_) | BuildMacro(..)));
    let length = all().count() as u32;
    if is_partial {
        for step in [LoadConst("".into()), ExportLocals, guard(guards::EXPORT, 1)] {
            code.add(step);
        }
    }
    code.add(Jump(u32::MAX));

    let (mut includes, mut importing) = (false, false);
    for pc in 0..length {
        let Some(step) = code.get(pc) else { break };
        let then = |name| vec![step.clone(), guard(name, 1)];
        let check_operands = |name| vec![guard(name, 2), UnpackList(2), step.clone()];
        let steps = match step {
            EmitRaw(text) if repeats && text.len() > SHORT_TEXT => {
                vec![LoadConst((*text).into()), Emit]
            }
            Eq => vec![guard(guards::EQ, 2)],
            Ne => vec![guard(guards::EQ, 2), Not],
            Lt => vec![guard(guards::ORDER, 2), LoadConst(0.into()), Lt],
            Lte => vec![guard(guards::ORDER, 2), LoadConst(0.into()), Lte],
            Gt => vec![guard(guards::ORDER, 2), LoadConst(0.into()), Gt],
            Gte => vec![guard(guards::ORDER, 2), LoadConst(0.into()), Gte],
            In => check_operands(guards::CONTAINS),
            CompareAndPreserve(_) => check_operands(guards::CHAINED),
            GetItem => vec![
                guard(guards::READ, 1),
                Swap,
                guard(guards::SCANNED, 1),
                Swap,
                GetItem,
            ],
            Slice => vec![
                guard(guards::SLICED, 4),
                UnpackList(4),
                Slice,
                guard(guards::MATERIALIZE, 1),
            ],
            PushLoop(_) | FastRecurse | CallFunction("loop", Some(1)) => {
                vec![guard(guards::SCANNED, 1), step.clone()]
            }
            CallMethod("changed", _) => {
                vec![guard(guards::READ, 1), step.clone()]
            }
            StringConcat => vec![guard(guards::CONCAT, 2)],
            Add => vec![guard(guards::ADDEND, 1), Add, guard(guards::SUM, 1)],
            Mul => then(guards::MATERIALIZE),
            BuildList(_) | BuildTuple(_) | BuildKwargs(_) | MergeKwargs(_) => then(guards::BUILT),
            BuildMap(_) => then(guards::BUILT_MAP),
            SetAttr(_) => vec![Swap, guard(guards::STORED, 1), Swap, step.clone()],
            GetAttr(name @ ("collections" | "env" | "list")) => {
                vec![LoadConst((*name).into()), guard(guards::ATTRIBUTE, 2)]
            }
            GetAttr(_) if is_argument_in_product(&code, pc) => then(guards::FACTOR),
            Include(optional) => {
                includes = true;
                importing = is_import(&code, pc);
                let ends_line = lexer::is_include_on_own_line(code.source(), place(&code, pc));
                vec![
                    LoadConst((*optional).into()),
                    LoadConst(ends_line.into()),
                    guard(guards::INCLUDE, 3),
                    Emit,
                ]
            }
            Lookup(name) if importing => vec![LoadConst((*name).into()), guard(guards::IMPORT, 1)],
            ExportLocals => vec![guard(guards::MODULE, 1)],
            _ => {
                importing = false;
                continue;
            }
        };
        replace(&mut code, pc, steps);
    }
    Patched {
        instructions: code,
        includes,
    }
}

fn is_argument_in_product(code: &Instructions, pc: u32) -> bool {
    use Instruction::{LoadConst, Lookup, Mul};
    let around = [pc.wrapping_sub(1), pc + 1, pc + 2].map(|pc| code.get(pc));
    matches!(
        around,
        [Some(Lookup("args")), Some(Mul), _]
            | [
                Some(Lookup("args")),
                Some(LoadConst(_) | Lookup(_)),
                Some(Mul)
            ]
    )
}

/// Whether the include at `pc` is that of `from … import`, whose names are looked up next.
fn is_import(code: &Instructions, pc: u32) -> bool {
    let tag = code.source().get(place(code, pc));
    tag.is_some_and(|tag| tag.starts_with("from"))
}
