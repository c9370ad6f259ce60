//! Parses text and tags.

use super::literals;
use super::parser::{Imports, Parser};
use super::tree::{Bindings, Body, Expr, For, Include, Kind, Macro, MacroName, Name, Node};
use crate::template::error::{BoxedError, Result, excerpt, syntax_error, unsupported_tag};
use crate::template::lexer::Kind::{ClosePrint, CloseTag, Comment, OpenPrint, OpenTag, Text};
use crate::template::lexer::{Lexeme, is_include_on_own_line};
use crate::template::{WordKind, vocabulary};

impl<'s> Parser<'s> {
    /// Parses nodes up to one of the tags in `ends`, and returns them with that tag's name.
    pub fn body(&mut self, opener: Option<Lexeme>, ends: &[&str]) -> Result<(Body, &'s str)> {
        let mut nodes = Vec::new();
        loop {
            let before = [self.behind(2), self.behind(1)];
            let lexeme = self.next();
            match lexeme.kind {
                Text => {
                    let text = literals::text(before, lexeme.text, self.peek(0));
                    // The text is written differently if its line ends were changed.
                    let range = match lexeme.text.find(&*text) {
                        Some(at) => lexeme.start + at..lexeme.start + at + text.len(),
                        None => lexeme.range(),
                    };
                    nodes.extend((!text.is_empty()).then_some(Node::Text(text, range)));
                }
                Comment => {}
                OpenPrint => {
                    nodes.push(Node::Print(self.expression()?));
                    self.take(ClosePrint, "`}}`")?;
                }
                OpenTag => {
                    let name = self.name()?;
                    if ends.contains(&name.text) {
                        return Ok((nodes.into(), name.text));
                    }
                    self.tag(name, ends, &mut nodes)?;
                    self.close()?;
                }
                _ => {
                    return opener
                        .map_or(Ok((nodes.into(), "")), |opener| Err(unclosed_tag(opener)));
                }
            }
        }
    }

    fn close(&mut self) -> Result<()> {
        self.take(CloseTag, "`%}`").map(drop)
    }

    /// Parses the `%}` of an opening tag, then its body.
    fn block(&mut self, opener: Lexeme, ends: &[&str]) -> Result<(Body, &'s str)> {
        self.close()?;
        self.nested(|parser| parser.body(Some(opener), ends))
    }

    /// Parses a whole tag, except its final `%}`.
    fn tag(&mut self, name: Lexeme<'s>, ends: &[&str], nodes: &mut Vec<Node>) -> Result<()> {
        let node = match name.text {
            "if" => self.condition(name),
            "for" => self.for_loop(name),
            "set" => self.assignment(name),
            "with" => self.with(name),
            "apply" => self.apply(name),
            "include" => self.include(name),
            "do" => self.expression().map(Node::Do),
            "macro" => return self.macro_definition(name),
            "import" | "from" => return self.import(name).map(|check| nodes.extend(check)),
            "verbatim" => return self.inline(name, "endverbatim", nodes),
            "autoescape" if self.eat("false") => return self.inline(name, "endautoescape", nodes),
            _ => Err(unknown(name, ends)),
        };
        node.map(|node| nodes.push(node))
    }

    fn inline(&mut self, tag: Lexeme, end: &str, nodes: &mut Vec<Node>) -> Result<()> {
        self.block(tag, &[end]).map(|(body, _)| nodes.extend(body))
    }

    fn condition(&mut self, tag: Lexeme) -> Result<Node> {
        let mut branches = Vec::new();
        loop {
            let condition = self.expression()?;
            let (body, end) = self.block(tag, &["elseif", "else", "endif"])?;
            branches.push((condition, body));
            match end {
                "elseif" => {}
                "else" => return Ok(Node::If(branches.into(), self.block(tag, &["endif"])?.0)),
                _ => return Ok(Node::If(branches.into(), Body::default())),
            }
        }
    }

    fn target(&mut self) -> Result<Name> {
        let name = self.name()?;
        let constants = ["true", "false", "null", "none"];
        if constants
            .iter()
            .any(|word| name.text.eq_ignore_ascii_case(word))
        {
            return Err(syntax_error(format!("`{}` cannot be set", name.text)).at(name.range()));
        }
        Ok(name.text.into())
    }

    fn for_loop(&mut self, tag: Lexeme) -> Result<Node> {
        let first = self.target()?;
        let (key, item) = match self.eat(",") {
            true => (first, self.target()?),
            false => ("_key".into(), first),
        };
        self.expect("in")?;
        let items = self.expression()?;
        let parents = self.parents;
        let (body, end) = self.block(tag, &["else", "endfor"])?;
        let otherwise = match end {
            "else" => self.block(tag, &["endfor"])?.0,
            _ => Body::default(),
        };
        Ok(Node::For(Box::new(For {
            key,
            item,
            items,
            body,
            otherwise,
            keeps_parent: self.parents > parents,
        })))
    }

    fn assignment(&mut self, tag: Lexeme) -> Result<Node> {
        let mut names = vec![self.target()?];
        while self.eat(",") {
            names.push(self.target()?);
        }
        let mut values = Vec::with_capacity(names.len());
        if self.eat("=") {
            while values.is_empty() || self.eat(",") {
                values.push(self.expression()?);
            }
        } else {
            let (body, _) = self.block(tag, &["endset"])?;
            values.push(self.finish(tag.start, Kind::Capture(body))?);
        }
        if names.len() != values.len() {
            return Err(syntax_error("`set` needs one value for each name").at(tag.range()));
        }
        Ok(Node::Set(names.into_iter().zip(values).collect()))
    }

    fn bindings(&mut self, has_variables: bool) -> Result<Bindings> {
        let added = has_variables.then(|| self.expression()).transpose()?;
        let range = self.peek(0).range();
        let inherits = Expr::constant(!self.eat("only"), range);
        Ok(Bindings { added, inherits })
    }

    fn with(&mut self, tag: Lexeme) -> Result<Node> {
        let bindings = self.bindings(self.peek(0).kind != CloseTag)?;
        Ok(Node::With(
            Box::new(bindings),
            self.block(tag, &["endwith"])?.0,
        ))
    }

    fn apply(&mut self, tag: Lexeme) -> Result<Node> {
        let mut filtered = self.filter(Expr::constant((), tag.range()))?;
        while self.eat("|") {
            filtered = self.filter(filtered)?;
        }
        let (body, _) = self.block(tag, &["endapply"])?;
        set_subject(&mut filtered, body);
        Ok(Node::Print(filtered))
    }

    fn include(&mut self, tag: Lexeme) -> Result<Node> {
        let names = self.expression()?;
        let is_optional = self.eat("ignore");
        if is_optional {
            self.expect("missing")?;
        }
        let has_variables = self.eat("with");
        let include = Include {
            names,
            bindings: self.bindings(has_variables)?,
            optional: Expr::constant(is_optional, tag.range()),
            ends_line: is_include_on_own_line(self.source, self.range_from(tag.start)),
        };
        self.finish(tag.start, Kind::Include(Box::new(include)))
            .map(Node::Print)
    }

    fn macro_definition(&mut self, tag: Lexeme) -> Result<()> {
        let name = self.name()?;
        self.expect("(")?;
        let parameters = self.items(")", Self::parameter)?.into();
        self.imports.push(Imports::default());
        let (body, _) = self.block(tag, &["endmacro"])?;
        self.imports.pop();
        self.eat(name.text);
        let name = name.text.to_ascii_lowercase();
        self.macros.insert(
            name,
            Macro {
                start: tag.start,
                parameters,
                body,
            },
        );
        Ok(())
    }

    fn parameter(&mut self) -> Result<(Name, Option<Expr>)> {
        let name = self.name()?;
        if name.text == "varargs" {
            return Err(
                syntax_error("`varargs` is reserved for the extra arguments").at(name.range()),
            );
        }
        let default = self
            .eat("=")
            .then(|| self.operation(u16::MAX))
            .transpose()?;
        match &default {
            Some(default) if !is_constant(default) => {
                Err(syntax_error("a default must be a constant").at(default.range.clone()))
            }
            _ => Ok((name.text.into(), default)),
        }
    }

    /// Resolves the imported names while parsing. The returned node only checks that the partial exists.
    fn import(&mut self, tag: Lexeme) -> Result<Option<Node>> {
        let mut check = None;
        let mut partial = None;
        if !self.eat("_self") {
            let written = self.expression()?;
            let name: Name = written.as_text().map(Name::from).ok_or_else(|| {
                syntax_error("importing by a computed name is not supported")
                    .at(written.range.clone())
            })?;
            check = Some(Node::Do(
                self.finish(written.range.start, Kind::Import(name.clone()))?,
            ));
            partial = Some(name);
        }
        let mut imports = self.imports.pop().unwrap_or_default();
        if tag.text == "import" {
            self.expect("as")?;
            imports.partials.insert(self.name()?.text, partial);
        } else {
            self.expect("import")?;
            loop {
                let name = self.name()?;
                let alias = if self.eat("as") { self.name()? } else { name };
                let (partial, name) = (partial.clone(), name.text.to_ascii_lowercase());
                imports
                    .macros
                    .insert(alias.text, MacroName { partial, name });
                if !self.eat(",") {
                    break;
                }
            }
        }
        self.imports.push(imports);
        Ok(check)
    }
}

/// Makes `body` the subject of the first filter in a chain.
fn set_subject(filtered: &mut Expr, body: Body) {
    match &mut filtered.kind {
        Kind::Call(call) => set_subject(&mut call.arguments[0], body),
        subject => *subject = Kind::Capture(body),
    }
}

fn is_constant(value: &Expr) -> bool {
    match &value.kind {
        Kind::Constant(_) => true,
        Kind::Sign(_, operand) => is_constant(operand),
        Kind::List(items) => items.iter().all(is_constant),
        Kind::Map(entries) => {
            (entries.iter()).all(|(key, item)| is_constant(key) && is_constant(item))
        }
        _ => false,
    }
}

fn unclosed_tag(opener: Lexeme) -> BoxedError {
    syntax_error(format!("this `{0}` has no `end{0}`", opener.text)).at(opener.range())
}

/// `ends` are the tags that could end the block that is open.
fn unknown(tag: Lexeme, ends: &[&str]) -> BoxedError {
    let name = excerpt(tag.text);
    let jinja =
        |twig| syntax_error(format!("`{name}` is Jinja, not Twig")).hint(format!("write `{twig}`"));
    let fault = match tag.text {
        "elif" => jinja("elseif"),
        "raw" => jinja("verbatim"),
        "filter" => jinja("apply"),
        "break" | "continue" => jinja("for item in list|filter(x => …)"),
        "autoescape" | "block" | "cache" | "deprecated" | "embed" | "extends" | "flush"
        | "guard" | "line" | "sandbox" | "types" | "use" => unsupported_tag(tag.text),
        word if word.starts_with("end") || word.starts_with("else") => {
            let fault = syntax_error(format!("unexpected `{name}`"));
            match ends.last() {
                Some(end) => fault.hint(format!("the open block ends with `{end}`")),
                None => fault.hint("no block is open here"),
            }
        }
        word => {
            let words = vocabulary(crate::prompt::Syntax::Twig).iter();
            let tags = words.filter(|word| word.kind == WordKind::Tag);
            syntax_error(format!("unknown tag `{name}`")).suggest(word, tags.map(|tag| tag.name))
        }
    };
    fault.at(tag.range())
}
