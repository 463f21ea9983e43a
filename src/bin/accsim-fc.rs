fn main() -> std::process::ExitCode {
    accsim::cli::fc::main()
}
