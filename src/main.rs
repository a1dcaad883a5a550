//! The `hoseline` command.

fn main() -> std::process::ExitCode {
    hoseline::run_command_line()
}
