//! Variables that nothing defines.

use crate::diagnostic::{Code, Diagnostic, MAX_FINDINGS};
use crate::prompt::Prompt;
use crate::registry::Text;
use crate::spelling;
use crate::template::{Analysis, GLOBALS};

pub fn lint(prompt: &Prompt, texts: &[Text]) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    for text in texts {
        // Any other template may include this partial, and so may define its variables.
        let may_come_from_includer = |name: &str| {
            let provides = |other: &Analysis| {
                other.defines_any || other.defined.contains(name) || other.guarded.contains(name)
            };
            let mut others = texts.iter().filter(|other| !std::ptr::eq(*other, text));
            text.analysis.tested.contains(name) || others.any(|other| provides(other.analysis))
        };
        for variable in &text.analysis.undefined {
            let name = &variable.name;
            let hint = match variable.in_twig_macro {
                _ if found.len() > MAX_FINDINGS => return found,
                true => "a Twig macro sees only what it is passed; add a parameter".to_owned(),
                false if text.partial.is_some() && may_come_from_includer(name) => continue,
                false => hint(prompt, text.analysis, name),
            };
            let message = format!("the variable `{name}` is not defined, so it is always empty");
            let finding = Diagnostic::new(Code::UnknownVariable, message).hint(hint);
            found.push(text.in_prompt(finding, &variable.range));
        }
    }
    found
}

fn hint(prompt: &Prompt, analysis: &Analysis, name: &str) -> String {
    let arguments = prompt.arguments.iter().map(|it| it.name.as_str());
    let defined = analysis.defined.iter().map(String::as_str);
    let near = spelling::suggestion(name, GLOBALS.into_iter().chain(defined).chain(arguments));
    match prompt.argument(name).map(|_| name).or(near) {
        Some(near) if prompt.argument(near).is_some() => format!("did you mean `args.{near}`?"),
        Some(near) if near == name => "it is defined only inside another tag".to_owned(),
        Some(near) => format!("did you mean `{near}`?"),
        None => format!("`set` it, or declare it under `arguments` and write `args.{name}`"),
    }
}
