//! A file over a limit is refused with an error that names the limit, and the rest of the library
//! is served.

use super::Site;
use crate::access::Caller;

fn numbered(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect()
}

#[test]
fn each_limit_is_named_and_withholds_only_its_file() {
    let bomb = numbered(9, |n| {
        format!(
            "x-{}: &a{} [{}]\n",
            n + 1,
            n + 1,
            format!("*a{n},").repeat(9)
        )
    });
    let rule = |path: &str| format!("- {{path: '{path}', access: public}}\n");
    let nested = format!("{}{}", "{a,".repeat(240), "}".repeat(240));
    let cases = [
        (
            "p.yaml",
            format!("body: x\nx-a:\n {}", "? ".repeat(300_001)),
            "limit of 300000 keys",
        ),
        (
            "p.toml",
            format!("prompt = 'x'\na = [{}]", "1,".repeat(300_001)),
            "limit of 300000 keys",
        ),
        (
            "p.json",
            format!("{{\"body\": [{}", "1,".repeat(2_000_001)),
            "limit of 2000000 values",
        ),
        (
            "p.yaml",
            format!("body: x\nx-a: {}", "[".repeat(20_000)),
            "more than 64 deep",
        ),
        (
            "p.json",
            format!("{{\"body\": {}", "[".repeat(20_000)),
            "more than 64 deep",
        ),
        (
            "p.yaml",
            format!("body: x\nx-0: &a0 x\n{bomb}"),
            "aliases expand past the limit",
        ),
        (
            "p.yaml",
            format!("body: {}", "x".repeat(4 << 20)),
            "limit of 4 MiB",
        ),
        (
            "p.prompt.md",
            numbered(1_001, |n| format!("${{input:a{n}}}")),
            "limit of 1000 arguments",
        ),
        (
            "cuedeck.yaml",
            format!("rules:\n{}", rule("a").repeat(5_001)),
            "limit of 5000 rules",
        ),
        (
            "cuedeck.yaml",
            format!("rules:\n{}", rule(&"*a".repeat(501))),
            "of 1000 bytes",
        ),
        (
            "cuedeck.yaml",
            format!("rules:\n{}", rule(&nested)),
            "error[bad-value]",
        ),
    ];
    for (path, text, expected) in cases {
        let site = Site::new(&[(path, &text), ("fine.md", "x")]);
        assert!(
            site.problems().concat().contains(expected),
            "{expected}: {:?}",
            site.problems()
        );
        assert_eq!(site.names(&Caller::admin()), ["fine"]);
    }
}

#[test]
fn a_flood_of_findings_is_cut_short_with_a_note() {
    let text = format!("body: x\n{}", numbered(3_000, |n| format!("k{n}: 1\n")));
    let problems = Site::new(&[("p.yaml", &text)]).problems();
    assert_eq!(problems.len(), 1_001);
    assert!(problems[999].starts_with("p.yaml:1001:1: error[unknown-key]"));
    assert!(problems[1_000].contains("only the first 1000 findings"));
}
