//! The `capvgen` command.

fn main() -> std::process::ExitCode {
    capvgen::cli::main()
}
