//! minijinja's unstable machinery, whose version is pinned for the sake of this and `translate`.
//!
//! Its tokens are screened before its parser can recurse on them. Its instructions are then
//! patched to call the guards. A partial becomes a block, since one that minijinja loaded by
//! itself would get neither.

use std::cell::LazyCell;
use std::collections::{BTreeMap, HashSet};
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, LazyLock};

use minijinja::machinery::ast::Stmt;
use minijinja::machinery::{
    CodeGenerator, Instruction, Instructions, Span, Token, eval, make_string_output, parse,
    tokenize,
};
use minijinja::syntax::SyntaxConfig;
use minijinja::{AutoEscape, Value};
use self_cell::self_cell;

use super::environment::{self, Root};
use super::folding::Folding;
use super::{filters, guards, survey_tree, twigisms};
use crate::prompt::Argument;
use crate::template::error::{Fault, Outcome, render_error, syntax_error, unsupported_tag};
use crate::template::limits::{check_chain, check_nesting};
use crate::template::partials;

static SYNTAX: LazyLock<SyntaxConfig> = LazyLock::new(|| {
    let mut syntax = SyntaxConfig::builder();
    syntax.trim_blocks(true).keep_trailing_newline(true);
    syntax.build().unwrap_or_default()
});

/// A prompt's own text has no name, and a partial has its path.
const PROMPT: &str = "";

/// Repeated text longer than this is counted as it is printed, long before the fuel runs out.
const SHORT_TEXT: usize = 32;

struct Patched<'s> {
    instructions: Instructions<'s>,
    includes: bool,
}

self_cell!(
    pub struct Code {
        owner: Arc<str>,
        #[covariant]
        dependent: Patched,
    }
);

impl Code {
    pub fn compile(source: Arc<str>, arguments: &[Argument]) -> Outcome<Self> {
        Self::try_new(source, |source| compile(PROMPT, source, arguments))
    }

    pub fn includes(&self) -> bool {
        self.borrow_dependent().includes
    }

    /// The text, and the steps that it took.
    pub fn run(&self, root: Root, blocks: Option<&Blocks>) -> Outcome<(String, usize)> {
        let effort = root.effort;
        let none = BTreeMap::new();
        let blocks = blocks.map_or(&none, |blocks| &blocks.borrow_dependent().sound);
        let mut text = String::with_capacity(self.borrow_owner().len() + 256);
        let run = AssertUnwindSafe(|| {
            let (_, state) = eval(
                environment::get(effort),
                &self.borrow_dependent().instructions,
                Value::from_object(root),
                blocks,
                &mut make_string_output(&mut text),
                AutoEscape::None,
            )?;
            Ok(state.fuel_levels().map_or(0, |(spent, _)| spent as usize))
        });
        match catch_unwind(run) {
            Ok(Ok(steps)) => Ok((text, steps)),
            Ok(Err(error)) => Err(environment::fault(&error, effort)),
            Err(_) => Err(render_error("the template engine cannot run this template")),
        }
    }
}

#[derive(Default)]
struct Compiled<'s> {
    sound: BTreeMap<&'s str, Instructions<'s>>,
    broken: BTreeMap<&'s str, Fault>,
}

self_cell!(
    pub struct Blocks {
        owner: BTreeMap<String, Arc<str>>,
        #[covariant]
        dependent: Compiled,
    }
);

impl Blocks {
    pub fn compile(sources: BTreeMap<String, Arc<str>>) -> Self {
        Self::new(sources, |sources| {
            let mut compiled = Compiled::default();
            for (name, source) in sources {
                match compile(name, source, &[]) {
                    Ok(code) => drop(compiled.sound.insert(name, code.instructions)),
                    Err(fault) => drop(compiled.broken.insert(name, fault.within(name))),
                }
            }
            compiled
        })
    }

    /// Whether there is such a partial. A broken one is an error.
    pub fn has(&self, name: &str) -> Outcome<bool> {
        match self.borrow_dependent().broken.get(name) {
            Some(fault) => Err(fault.clone()),
            None => Ok(self.borrow_owner().contains_key(name)),
        }
    }

    pub fn missing(&self, name: &str) -> Fault {
        partials::missing(name, self.borrow_owner().keys().map(String::as_str))
    }
}

pub fn tree(source: &str) -> Outcome<Stmt<'_>> {
    screen(source)?;
    parse(source, PROMPT, SYNTAX.clone()).map_err(|error| {
        // The lexer may point past the end, or into a character.
        let range = error.range().unwrap_or(source.len()..source.len());
        let range = source.floor_char_boundary(range.start)..source.ceil_char_boundary(range.end);
        twigisms::in_tag(source, range.start)
            .unwrap_or_else(|| syntax_error(error.detail().unwrap_or("invalid syntax")).at(range))
    })
}

pub fn statements<'t, 's>(tree: &'t Stmt<'s>) -> &'t [Stmt<'s>] {
    match tree {
        Stmt::Template(template) => &template.children,
        other => std::slice::from_ref(other),
    }
}

pub fn place_of(statement: &Stmt) -> Range<usize> {
    macro_rules! span {
        ($($kind:ident)*) => { match statement { $(Stmt::$kind(it) => it.span(),)* } };
    }
    bytes(span!(
        Template EmitExpr EmitRaw ForLoop IfCond WithBlock Set SetBlock AutoEscape FilterBlock Block
        Import FromImport Extends Include Macro CallBlock Continue Break Do
    ))
}

fn compile<'s>(name: &'s str, source: &'s str, arguments: &[Argument]) -> Outcome<Patched<'s>> {
    let tree = tree(source)?;
    let mut generator = CodeGenerator::new(name, source);
    generator.compile_stmt(&tree);
    let (instructions, _) = generator.finish();
    check(&instructions)?;
    if name == PROMPT && steps(&instructions).any(|step| matches!(step, Instruction::BuildMap(_))) {
        check_keys(source)?;
    }
    match survey_tree(&tree, arguments).faults.into_iter().next() {
        Some(fault) => Err(fault.into()),
        None => Ok(patch(instructions)),
    }
}

pub fn bytes(span: Span) -> Range<usize> {
    span.start_offset as usize..span.end_offset as usize
}

/// One open bracket, or the tag itself.
#[derive(Default)]
struct Level {
    /// Operations in the current item, and the longest chain in a bracket inside it.
    links: usize,
    inner: usize,
    longest: usize,
}

impl Level {
    fn end_item(&mut self) -> usize {
        self.longest = self.longest.max(self.links + self.inner);
        (self.links, self.inner) = (0, 0);
        self.longest
    }
}

/// What is open at a token. minijinja recurses on tags, brackets, operators and `elif` alike.
#[derive(Default)]
struct Shape<'s> {
    /// Each open tag, and the `elif` branches up to and including its own.
    tags: Vec<(&'s str, usize)>,
    outer: Vec<Level>,
    level: Level,
    in_set: bool,
}

impl<'s> Shape<'s> {
    fn branches(&self) -> usize {
        self.tags.last().map_or(0, |tag| tag.1)
    }

    fn tag(&mut self, name: &'s str) -> Outcome<()> {
        match name {
            "autoescape" | "block" | "extends" => return Err(unsupported_tag(name)),
            "break" | "continue" => {
                let around = self.tags.iter().rfind(|tag| tag.0 != "if");
                if let Some((around, _)) = around.filter(|tag| tag.0 != "for") {
                    return Err(syntax_error(format!("`{name}` cannot leave `{around}`")));
                }
            }
            "if" | "for" | "with" | "set" | "filter" | "macro" | "call" => {
                self.tags.push((name, self.branches()));
                self.in_set = name == "set";
            }
            "elif" => self.tags.last_mut().into_iter().for_each(|tag| tag.1 += 1),
            "else" => {
                let looped = self.tags.last_mut().filter(|tag| tag.0 == "for");
                looped.into_iter().for_each(|tag| tag.0 = "else");
            }
            _ if name.starts_with("end") => drop(self.tags.pop()),
            _ => {}
        }
        Ok(())
    }

    fn token(&mut self, token: &Token) -> Outcome<()> {
        match token {
            Token::VariableEnd | Token::BlockEnd => {
                (self.level, self.in_set) = Default::default();
                self.outer.clear();
            }
            Token::Assign if self.in_set && self.outer.is_empty() => {
                self.in_set = false;
                self.tags.pop();
            }
            Token::ParenOpen | Token::BracketOpen | Token::BraceOpen => {
                self.level.links += 1;
                self.outer.push(std::mem::take(&mut self.level));
            }
            Token::ParenClose | Token::BracketClose | Token::BraceClose => {
                let longest = self.level.end_item();
                self.level = self.outer.pop().unwrap_or_default();
                self.level.inner = self.level.inner.max(longest);
            }
            Token::Comma => drop(self.level.end_item()),
            Token::Ident("and" | "or" | "not" | "in" | "is" | "if") => self.level.links += 1,
            Token::Ident(_) | Token::Str(_) | Token::String(_) | Token::Int(_) => {}
            Token::Float(_) | Token::TemplateData(_) => {}
            Token::VariableStart | Token::BlockStart => {}
            _ => self.level.links += 1,
        }
        check_nesting(self.tags.len() + self.outer.len())?;
        check_chain(self.level.links + self.level.inner + self.branches())
    }
}

fn screen(source: &str) -> Outcome<()> {
    let (mut shape, mut folding) = (Shape::default(), Folding::default());
    let mut opens_tag = false;
    // The parser reports a bad token, after the same tokens as are seen here.
    for (token, span) in tokenize(source, false, SYNTAX.clone()).map_while(Result::ok) {
        let range = bytes(span);
        let written = source.get(range.clone()).unwrap_or_default();
        let after = source.get(range.end..).unwrap_or_default();
        let checked = match token {
            Token::Ident(name) if opens_tag => shape.tag(name),
            Token::Float(_) if written.ends_with('.') && after.starts_with('.') => {
                Err(twigisms::range().at(range.start..range.end + 1))
            }
            Token::Str(_) | Token::String(_) => twigisms::check_string(written),
            _ => shape.token(&token),
        };
        let checked = checked.and_then(|()| folding.token(&token, range.clone()));
        checked.map_err(|fault| fault.at(range))?;
        opens_tag = matches!(token, Token::BlockStart);
    }
    Ok(())
}

/// A bare key that the prompt names nowhere else can only be meant as Twig's. A partial's may
/// be a variable of its includer, so there the guard on maps decides.
fn check_keys(source: &str) -> Outcome<()> {
    let tokens: Vec<_> = tokenize(source, false, SYNTAX.clone())
        .map_while(Result::ok)
        .collect();
    let mut variables = HashSet::from(["persona"]);
    let mut keys = Vec::new();
    for [(before, _), (token, span), (after, _)] in tokens.array_windows() {
        match (before, token, after) {
            (Token::BraceOpen | Token::Comma, Token::Ident(key), Token::Colon) => {
                keys.push((key, *span))
            }
            (Token::Dot | Token::Pipe, ..) => {}
            (_, Token::Ident(name), _) => drop(variables.insert(name)),
            _ => {}
        }
    }
    let bare = keys.into_iter().find(|(key, _)| !variables.contains(*key));
    bare.map_or(
        Ok(()),
        |(_, span)| Err(twigisms::bare_key().at(bytes(span))),
    )
}

fn steps<'c, 's>(code: &'c Instructions<'s>) -> impl Iterator<Item = &'c Instruction<'s>> {
    (0..).map_while(|pc| code.get(pc))
}

/// Finds what rendering would only meet on some branch, or never report.
fn check(code: &Instructions) -> Outcome<()> {
    use Instruction::*;
    let at = |pc: u32, back: u32| pc.checked_sub(back).and_then(|pc| code.get(pc));
    let own: LazyCell<HashSet<&str>, _> = LazyCell::new(|| {
        let stored = steps(code).filter_map(|step| match step {
            StoreLocal(name) => Some(*name),
            _ => None,
        });
        stored.collect()
    });
    let foreign = |what, name: &str| {
        let fault = twigisms::by_name(what, name);
        fault.filter(|_| !own.contains(name)).map_or(Ok(()), Err)
    };
    for (pc, instruction) in (0..).zip(steps(code)) {
        let checked = match instruction {
            ApplyFilter(name, ..) => filters::check_filter(name),
            PerformTest(name, ..) => filters::check_test(name),
            Lookup(name) => foreign("name", name),
            CallFunction(name, _) if code.name() == PROMPT => foreign("function", name),
            GetAttr("parent") if matches!(at(pc, 1), Some(Lookup("loop"))) => {
                foreign("name", "loop.parent")
            }
            _ => Ok(()),
        };
        checked.map_err(|fault| fault.at(place(code, pc)))?;
    }
    Ok(())
}

fn place(code: &Instructions, pc: u32) -> Range<usize> {
    bytes(span_near(code, pc))
}

/// Some instructions know only their line. The next one that knows more is in the same tag.
fn span_near(code: &Instructions, pc: u32) -> Span {
    let mut spans = (pc..pc + 8).filter_map(|pc| code.get_span(pc));
    spans.next().unwrap_or_default()
}

fn guard(name: &'static str, values: u16) -> Instruction<'static> {
    Instruction::ApplyFilter(name, Some(values), !0)
}

/// Replaces instructions in place, or by a jump to a few more at the end, so that none moves.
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
        let screened = |name| vec![guard(name, 2), UnpackList(2), step.clone()];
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
            In => screened(guards::SOUGHT),

            CompareAndPreserve(_) => screened(guards::CHAINED),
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
                guard(guards::SOLID, 1),
            ],
            PushLoop(_) | FastRecurse | CallFunction("loop", Some(1)) => {
                vec![guard(guards::SCANNED, 1), step.clone()]
            }
            CallMethod("changed", _) => {
                vec![guard(guards::READ, 1), step.clone()]
            }
            StringConcat => vec![guard(guards::CONCAT, 2)],
            Add => vec![guard(guards::ADDEND, 1), Add, guard(guards::SUM, 1)],
            Mul => then(guards::SOLID),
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
                vec![
                    LoadConst((*optional).into()),
                    guard(guards::INCLUDE, 2),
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
        let span = span_near(&code, pc);
        let replacement = match <[Instruction; 1]>::try_from(steps) {
            Ok([only]) => only,
            Err(steps) => {
                let steps = steps.into_iter().chain([Jump(pc + 1)]);
                let places: Vec<u32> = steps.map(|step| code.add_with_span(step, span)).collect();
                Jump(places[0])
            }
        };
        code.get_mut(pc)
            .into_iter()
            .for_each(|step| *step = replacement.clone());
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
