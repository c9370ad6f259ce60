//! The `cuedeck` program: the library, with nothing added.

// Loading a library is mostly small allocations on several threads.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    cuedeck::Cuedeck::new().run()
}
