fn main() -> std::process::ExitCode {
    accsim::cli::main()
}
