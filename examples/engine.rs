//! Prints the prompts that an anonymous caller gets from a library, using only the engine.
//!
//!     cargo run --no-default-features --example engine -- prompts

use cuedeck::{Caller, Error, ErrorKind, Library};

fn main() -> Result<(), Error> {
    let library = Library::open(std::env::args().nth(1).unwrap_or("prompts".into()))?;
    for problem in library.problems() {
        eprintln!("{problem}");
    }
    let caller = Caller::public();
    for prompt in library.list(&caller) {
        println!("# {}\n", prompt.name);
        match library.render(&caller, &prompt.name, &[]) {
            Ok(rendered) => println!("{}\n", rendered.text().trim_end()),
            Err(error) if error.kind() == ErrorKind::InvalidArgument => println!("({error})\n"),
            Err(error) => return Err(error),
        }
    }
    Ok(())
}
