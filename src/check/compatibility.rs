//! What one MCP client would hide, drop or split of a prompt.

use super::clients::{AS_OF, Client, Keeps, Sends};
use super::placement::place;
use crate::diagnostic::{Code, Diagnostic, FieldPath};
use crate::prompt::{Argument, ArgumentKind, Content, Prompt, Role as Speaker};
use crate::registry::{Entry, Follow, Snapshot, Text};

/// The findings for every served prompt. One that concerns the whole library is reported once.
pub fn client_findings(snapshot: &Snapshot, client: &Client) -> Vec<Diagnostic> {
    let file = snapshot
        .server_folder()
        .settings_file()
        .unwrap_or("cuedeck.yaml".as_ref());
    let whole = tools_only(snapshot, client).map(|finding| finding.in_file(file));
    let served = snapshot.gated().filter(|(_, gate)| gate.level().is_some());
    whole
        .into_iter()
        .chain(
            served
                .flat_map(|(entry, _)| place(snapshot, entry, of_prompt(snapshot, entry, client))),
        )
        .collect()
}

pub fn client_findings_for(snapshot: &Snapshot, entry: &Entry, client: &Client) -> Vec<Diagnostic> {
    place(
        snapshot,
        entry,
        tools_only(snapshot, client)
            .into_iter()
            .chain(of_prompt(snapshot, entry, client)),
    )
}

fn finding(client: &Client, field: impl Into<FieldPath>, what: &str, advice: &str) -> Diagnostic {
    Diagnostic::new(Code::Client, format!("{} {what}", client.name))
        .at(field)
        .hint(format!("{advice}; this was so in {AS_OF}"))
}

fn tools_only(snapshot: &Snapshot, client: &Client) -> Option<Diagnostic> {
    let advice = "set `server: {tools: true}` in cuedeck.yaml, or serve with --tools";
    (client.sends == Sends::ToolsOnly && !snapshot.settings().server.tools).then(|| {
        finding(
            client,
            FieldPath::default(),
            "has no prompt support, and reaches prompts only as tools",
            advice,
        )
    })
}

fn of_prompt(snapshot: &Snapshot, entry: &Entry, client: &Client) -> Vec<Diagnostic> {
    let Some(prompt) = &entry.prompt else {
        return Vec::new();
    };
    if let Some(most) = client
        .most_arguments
        .filter(|&most| prompt.arguments.len() > most)
    {
        let what = format!(
            "hides `{}`, which has {} arguments",
            prompt.name,
            prompt.arguments.len()
        );
        return vec![finding(
            client,
            "arguments",
            &what,
            &format!("it lists prompts with at most {most}"),
        )];
    }
    let sent = argument_problem(prompt, &snapshot.texts(entry, Follow::Named), client.sends)
        .map(|(what, advice)| finding(client, "arguments", &what, advice));
    let kept = message_problem(prompt, client.keeps)
        .map(|(what, advice)| finding(client, "messages", &what, advice));
    sent.into_iter().chain(kept).collect()
}

/// What goes wrong, and advice.
type Problem = Option<(String, &'static str)>;

fn argument_problem(prompt: &Prompt, texts: &[Text], sends: Sends) -> Problem {
    let names = |test: &dyn Fn(&Argument) -> bool| {
        let names: Vec<String> = prompt
            .arguments
            .iter()
            .filter(|it| test(it))
            .map(|it| format!("`{}`", it.name))
            .collect();
        (!names.is_empty()).then(|| names.join(", "))
    };
    let is_checked = |it: &Argument| {
        it.choices.is_some() || !it.sources.is_empty() || it.kind != ArgumentKind::String
    };
    match sends {
        Sends::WordsByPosition => {
            let spaced = names(&|it| {
                !is_checked(it)
                    || it
                        .choices
                        .iter()
                        .flatten()
                        .any(|choice| choice.contains(' '))
            })?;
            Some((
                format!(
                    "is reported to split its input on spaces, so {spaced} can take only one word"
                ),
                "ask for longer text in the conversation",
            ))
        }
        Sends::Placeholders => {
            let broken = names(&|it| is_checked(it) || !is_only_printed(texts, &it.name))?;
            let what = format!(
                "sends `$1`, `$2` and fills them in afterwards, so choices, types, filters and conditions on {broken} can't work"
            );
            Some((what, "only print such an argument, as plain text"))
        }
        Sends::NoArguments => Some(match names(&|it| it.required) {
            Some(required) => (
                format!("sends no arguments, so it is refused without {required}"),
                "make each optional, with a default",
            ),
            None => (
                format!(
                    "sends no arguments, so {} can't be given",
                    names(&|_| true)?
                ),
                "see that the text reads well without them",
            ),
        }),
        _ => None,
    }
}

fn is_only_printed(texts: &[Text], name: &str) -> bool {
    let mut uses = texts
        .iter()
        .filter_map(|it| it.analysis.arguments.get(name));
    uses.all(|used| used.is_only_printed)
}

fn message_problem(prompt: &Prompt, keeps: Keeps) -> Problem {
    let sent: Vec<(Speaker, &Content)> = prompt
        .messages
        .iter()
        .flat_map(|it| it.items.iter().map(|item| (it.role, &item.content)))
        .collect();
    let other = sent
        .iter()
        .map(|(_, content)| content.kind())
        .find(|kind| *kind != "text");
    let has_assistant = sent.iter().any(|(role, _)| *role == Speaker::Assistant);
    let one_text = "put all of it in one user message of text";
    let (what, advice) = match (keeps, other) {
        (Keeps::FirstText, _) if sent.first()?.1.kind() != "text" => {
            ("needs the first message to be text".to_owned(), one_text)
        }
        (Keeps::FirstText, _) if sent.len() > 1 => (
            format!(
                "keeps only the first message, and drops the other {}",
                sent.len() - 1
            ),
            one_text,
        ),
        (Keeps::TextWithoutRoles, Some(kind)) => (
            format!("keeps only text, and drops {kind} content"),
            one_text,
        ),
        (Keeps::TextWithStubs, Some(kind)) => (
            format!("keeps only text, and at most a stub of {kind} content"),
            one_text,
        ),
        (Keeps::TextWithoutRoles | Keeps::JoinedWithAttachments, _) if has_assistant => (
            "joins the messages and drops their roles".to_owned(),
            "see that the assistant's turns read well as the user's",
        ),
        (Keeps::AlternatingRoles, _)
            if sent
                .iter()
                .enumerate()
                .any(|(n, (role, _))| (*role == Speaker::User) != (n % 2 == 0)) =>
        {
            (
                "needs roles to alternate, starting with the user".to_owned(),
                "give each message one item, and take turns",
            )
        }
        _ => return None,
    };
    Some((what, advice))
}
