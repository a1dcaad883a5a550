//! The `hoseline` command.

/// Under load it saves about a fifth of the CPU for each fix.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    hoseline::run_command_line()
}
