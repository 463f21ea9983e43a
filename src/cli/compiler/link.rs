//! Links objects and libraries into a shared library, or into an executable that runs under accsim.

use std::env;
use std::path::{Path, PathBuf};

use super::arguments::{CompilerAction, CompilerArguments, is_shared_library};
use super::{CompilerDriver, RUN_EXECUTABLE_FLAG, convert_compile_error, create_error, wrap_file_error};
use crate::cli::output::{EXECUTABLE_MODE, OutputFile};
use crate::frontend;
use crate::link::library::{self, LinkerInput};
use crate::link::object::{self, ObjectFile};
use crate::report::Diagnostic;

impl CompilerDriver<'_> {
    pub(super) fn link_objects(&self, mut objects: Vec<ObjectFile>, files: &[PathBuf]) -> Result<(), Box<Diagnostic>> {
        let CompilerArguments { action, output, libraries, library_directories, .. } = &self.arguments;
        if self.arguments.is_verbose {
            self.print_link_command();
        }
        let mut members = Vec::new();
        let mut native_libraries = Vec::new();
        for file in files
            .iter()
            .cloned()
            .chain(libraries.iter().filter_map(|name| library::find_library(name, library_directories)))
        {
            match LinkerInput::read_file(&file).map_err(wrap_file_error("read", &file))? {
                LinkerInput::Objects(found) if !is_shared_library(&file) => objects.extend(found),
                LinkerInput::Objects(found) | LinkerInput::Archive(found) => members.extend(found),
                LinkerInput::NativeLibrary(path) => native_libraries.push(path),
                LinkerInput::Simulated => {}
                LinkerInput::Unknown(bytes) => {
                    frontend::reject_misnamed_source(&file, &bytes).map_err(convert_compile_error)?;
                    let name = self.command.name;
                    self.print_warning(format!(
                        "{name} did not build `{}`, so its routines stay undefined",
                        file.display()
                    ));
                }
            }
        }

        let mut objects = object::select_objects(objects, members);
        for object in &mut objects {
            object.native_libraries.extend_from_slice(&native_libraries);
        }
        let mut script = Vec::new();
        if *action == CompilerAction::Executable {
            if !objects.iter().any(|object| object.symbols.defined.iter().any(|symbol| symbol == "main")) {
                return Err(create_error("there is no main program to link"));
            }
            if let [program] = &objects[..] {
                self.check_required_routines(program)?;
            }
            let own_executable = env::current_exe().map_err(wrap_file_error("find", Path::new(self.command.name)))?;
            let command =
                shlex::bytes::try_join([own_executable.as_os_str().as_encoded_bytes(), RUN_EXECUTABLE_FLAG.as_bytes()]);
            script = object::create_launcher_script(&command.expect("a path has no null byte"));
        }
        OutputFile::open(output.as_deref().unwrap_or(Path::new("a.out")), self.console)?.write_with_mode(
            EXECUTABLE_MODE,
            |file| {
                file.write_all(&script)?;
                objects.iter().try_for_each(|object| object.write_to(file))
            },
        )
    }

    /// CMake's `find_library` searches the directories in the line of `-v` whose command ends with `ld`.
    fn print_link_command(&self) {
        let mut line = "accsim-ld".to_owned();
        for directory in library::list_system_directories() {
            line += &format!(" -L{}", directory.display());
        }
        self.console.print_stderr(&format!("{line}\n"));
    }
}
