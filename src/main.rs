//! The `cuedeck` program: the library, with nothing added.

fn main() -> std::process::ExitCode {
    cuedeck::Cuedeck::new().run()
}
