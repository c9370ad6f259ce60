//! cuedeck with a prompt and a completion provider that are defined in code.
//!
//!     cargo run --example embed                    # the workbench
//!     cargo run --example embed -- serve --http
//!     cargo run --example embed -- render deploy_plan service=billing --as authenticated

use std::process::ExitCode;

use cuedeck::{
    Argument, ArgumentKind, Caller, Cuedeck, HandlerError, Message, Persona, Prompt, Request,
};

/// Each service, how many copies of it run, and whether only an admin may deploy it.
const SERVICES: [(&str, u32, bool); 3] = [
    ("billing", 6, false),
    ("search", 12, false),
    ("vault", 3, true),
];

fn services(caller: &Caller) -> Vec<String> {
    let allowed = SERVICES
        .iter()
        .filter(|(_, _, admin_only)| !admin_only || caller.is_admin());
    allowed.map(|(name, ..)| (*name).to_owned()).collect()
}

fn deploy_plan(request: &Request) -> Result<Vec<Message>, HandlerError> {
    let service = SERVICES
        .iter()
        .find(|(name, ..)| Some(*name) == request.argument("service"));
    let (name, copies, _) = service.ok_or("the provider offered a service that is not listed")?;
    let batch: std::num::NonZeroU32 = request
        .argument("batch")
        .unwrap_or_default()
        .trim()
        .parse()?;
    Ok(vec![Message::user(format!(
        "Plan a deploy of {name}: {copies} copies in {} rounds. Say what to watch after each round.",
        copies.div_ceil(batch.get())
    ))])
}

fn main() -> ExitCode {
    let prompt = Prompt::new("deploy_plan", deploy_plan)
        .description("Plan a rolling deploy of one service.")
        .access(Persona::Authenticated)
        .argument(Argument::new("service").required().provider("services"))
        .argument(
            Argument::new("batch")
                .kind(ArgumentKind::Integer)
                .default("2"),
        );
    Cuedeck::new()
        .prompt(prompt)
        .provider("services", services)
        .run()
}
