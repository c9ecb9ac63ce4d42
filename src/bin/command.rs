//! The `yarn-playground` command.

fn main() -> std::process::ExitCode {
    yarn_playground::cli::main()
}
