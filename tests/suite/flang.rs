//! Fortran to FIR: module order, the cache, and the errors when flang is missing or fails.

use accsim::frontend::flang::compile_to_fir;
use accsim::frontend::{CompileError, CompileOptions};

use crate::project::Project;

/// A project whose flang logs each of its runs.
struct BuildFixture {
    project: Project,
    options: CompileOptions,
}

impl BuildFixture {
    fn new(files: &[(&str, &str)]) -> Self {
        let project = Project::new(files);
        let flang = project.write_script("flang", r#"echo "$*" >> "$0.log"; exec flang-22 "$@""#);
        let options =
            CompileOptions { flang: Some(flang), cache: Some(project.get_path("cache")), ..CompileOptions::default() };
        Self { project, options }
    }

    fn try_compile_to_fir(&self, files: &[&str]) -> Result<String, CompileError> {
        self.project.write_file("flang.log", "");
        let files: Vec<_> = files.iter().map(|name| self.project.get_path(name)).collect();
        Ok(String::from_utf8(compile_to_fir(&files, &self.options)?.concat()).unwrap())
    }

    fn compile_to_fir(&self, files: &[&str]) -> String {
        self.try_compile_to_fir(files).unwrap_or_else(|error| panic!("{error}"))
    }

    /// The runs of flang in the last build.
    fn list_flang_runs(&self) -> Vec<String> {
        self.project.read_file("flang.log").lines().map(str::to_owned).collect()
    }
}

const MODULES: &[(&str, &str)] = &[
    ("src/main.f90", "use middle\ncall show(twice)\nend\n"),
    ("src/impl.f90", "submodule (middle) impl\ncontains\nmodule procedure show\nprint *, n\nend procedure\nend\n"),
    (
        "src/middle.F90",
        "module middle\n#ifdef NEVER\nuse last\n#endif\nuse base\ninteger, parameter :: twice = 2 * k\n\
         interface\nmodule subroutine show(n)\ninteger n\nend subroutine\nend interface\nend\n",
    ),
    ("src/last.f90", "module last\nuse middle\nend\n"),
    ("src/base.f", "      MODULE BA\n     &SE\n      INCLUDE 'k.inc'\n      END\n"),
    ("src/k.inc", "      integer, parameter :: k = 1111\n"),
    ("src/base.mod", "left by another compiler"),
];
const FILES: &[&str] = &["src/main.f90", "src/impl.f90", "src/middle.F90", "src/last.f90", "src/base.f"];

#[test]
fn build_orders_modules_without_modifying_sources() {
    let build = BuildFixture::new(MODULES);
    let before = build.project.list_directory("src");
    assert!(build.compile_to_fir(FILES).contains("2222"));
    assert_eq!(build.project.list_directory("src"), before);
}

#[test]
fn build_recompiles_only_dependents() {
    let build = BuildFixture::new(MODULES);
    let first = build.compile_to_fir(FILES);
    assert_eq!(build.compile_to_fir(FILES), first);
    assert_eq!(build.list_flang_runs(), [""; 0]);

    build.project.write_file("src/main.f90", "use middle\ncall show(twice + 1)\nend\n");
    assert!(build.compile_to_fir(FILES).contains("2223"));
    assert!(build.list_flang_runs().iter().all(|run| run.ends_with("main.f90")));

    build.project.write_file("src/k.inc", "      integer, parameter :: k = 3333\n");
    assert!(build.compile_to_fir(FILES).contains("6667"));
}

#[test]
fn small_program_invokes_flang_once() {
    let build = BuildFixture::new(&[("a.f90", "use openacc\nend\n"), ("b.f90", "use openacc\nprint *, 1\nend\n")]);
    build.compile_to_fir(&["a.f90"]);
    build.compile_to_fir(&["b.f90"]);
    assert_eq!(build.list_flang_runs().len(), 1);
}

#[test]
fn a_corrupt_entry_is_rebuilt() {
    let build = BuildFixture::new(MODULES);
    let first = build.compile_to_fir(FILES);
    for (index, name) in build.project.list_directory("cache").iter().filter(|name| !name.starts_with('.')).enumerate()
    {
        let name = format!("cache/{name}");
        let mut entry = std::fs::read(build.project.get_path(&name)).unwrap();
        if index % 2 == 0 {
            entry[0] ^= 1
        } else {
            entry.truncate(5)
        }
        build.project.write_file(&name, entry);
    }
    assert_eq!(build.compile_to_fir(FILES), first);
    build.compile_to_fir(FILES);
    assert_eq!(build.list_flang_runs(), [""; 0]);
}

#[test]
fn cache_evicts_only_expired_entries() {
    let build =
        BuildFixture::new(&[("a.f90", "end\n"), ("b.f90", "end\n"), ("c.f90", "end\n"), ("cache/notes", "mine")]);
    let costs_a_run = |file| (build.compile_to_fir(&[file]), !build.list_flang_runs().is_empty()).1;
    assert!(costs_a_run("a.f90") && costs_a_run("b.f90"));
    build.project.run_shell("find cache -type f -exec touch --date '31 days ago' {} +").assert_status(0);
    assert_eq!(["a.f90", "c.f90", "a.f90", "b.f90"].map(costs_a_run), [false, true, false, true]);
    assert_eq!(build.project.read_file("cache/notes"), "mine");
}

#[test]
fn concurrent_builds_share_a_cache() {
    let build = BuildFixture::new(MODULES);
    let results: Vec<_> = std::thread::scope(|scope| {
        let threads: Vec<_> = (0..3).map(|_| scope.spawn(|| build.compile_to_fir(FILES))).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    });
    assert!(results.iter().all(|fir| *fir == results[0] && fir.contains("2222")));
}

#[test]
fn flags_and_computed_includes_are_part_of_the_key() {
    let mut build =
        BuildFixture::new(&[("a.F90", "#include HEADER\nprint *, K * N\nend\n"), ("inc/k.h", "#define K 1111\n")]);
    build.options.include_directories = vec![build.project.get_path("inc")];
    build.options.flags = vec!["-DHEADER=\"k.h\"".into(), "-DN=2".into()];
    assert!(build.compile_to_fir(&["a.F90"]).contains("2222"));
    build.options.flags[1] = "-DN=3".into();
    assert!(build.compile_to_fir(&["a.F90"]).contains("3333"));
    build.project.write_file("inc/k.h", "#define K 2222\n");
    assert!(build.compile_to_fir(&["a.F90"]).contains("6666"));
}

#[test]
fn every_file_that_flang_reads_is_part_of_the_key() {
    for (name, line) in [
        ("a.F90", "include SIZE_FILE"),
        ("a.F90", "#define JOIN(a, b) a##b\nJOIN(inc, lude) 'k.inc'"),
        ("a.f90", "!@acc include 'k.inc'"),
        ("a.f90", "include 'sub/outer.inc'"),
    ] {
        let source = format!("src/{name}");
        let mut build = BuildFixture::new(&[
            (&source, &format!("{line}\nprint *, k\nend\n")),
            ("last/sub/outer.inc", "include 'k.inc'\n"),
        ]);
        let get_path = |directory| build.project.get_path(directory).display().to_string();
        build.options.flags =
            vec!["-DSIZE_FILE='k.inc'".into(), "-I".into(), get_path("first"), format!("-I{}", get_path("last"))];
        // An edit, and then a new file that shadows the included one.
        for (path, value) in [("last/k.inc", "1111"), ("last/k.inc", "2222"), ("first/k.inc", "3333")] {
            build.project.write_file(path, format!("parameter (k = {value})\n"));
            assert!(build.compile_to_fir(&[&source]).contains(value), "{line}: {path}");
            assert!(build.compile_to_fir(&[&source]).contains(value));
            assert_eq!(build.list_flang_runs(), [""; 0]);
        }
        build
            .project
            .write_file(if line.contains("outer") { "last/sub/k.inc" } else { "src/k.inc" }, "parameter (k = 4444)\n");
        assert!(build.compile_to_fir(&[&source]).contains("4444"), "{line}");
    }
}

#[test]
fn a_new_file_shadows_a_built_in_header() {
    let build = BuildFixture::new(&[("a.f90", "include 'mpif.h'\nprint *, MPI_COMM_WORLD\nend\n")]);
    build.compile_to_fir(&["a.f90"]);
    build.project.write_file("mpif.h", "parameter (MPI_COMM_WORLD = 987654)\n");
    assert!(build.compile_to_fir(&["a.f90"]).contains("987654"));
}

#[test]
fn a_module_on_any_search_path_is_part_of_the_key() {
    for flags in ["-I lib", "-X -Ilib", "-X -fintrinsic-modules-path -X lib", "-X -module-dir -X lib"] {
        let project = Project::new(&[("a.f90", "use m\nprint *, k\nend\n")]);
        for value in ["1", "2"] {
            project.write_file("lib/m.f90", format!("module m\ninteger, parameter :: k = {value}\nend\n"));
            let compile = "(cd lib && flang-22 -fc1 -fsyntax-only m.f90 && touch --date 2020-01-01 m.mod)";
            assert_eq!(
                project.run_shell(&format!("{compile} && accsim run a.f90 {flags}")).expect_clean_stdout(),
                value
            );
        }
    }
}

#[test]
fn a_conditional_compilation_line_orders_modules() {
    let build = BuildFixture::new(&[
        ("a.f90", "!@acc use m\nprint *, k\nend\n"),
        ("m.f90", "module m\nparameter (k = 1111)\nend\n"),
    ]);
    build.compile_to_fir(&["a.f90", "m.f90"]);
    build.project.write_file("m.f90", "module m\nparameter (k = 2222)\nend\n");
    assert_eq!(build.compile_to_fir(&["a.f90", "m.f90"]).matches("1111").count(), 0);
}

#[test]
fn the_header_and_the_module_serve_every_extension_and_default_kind() {
    let fixed = "      include 'openacc_lib.h'\nC comment\n      call acc_wait(1)\n      end\n";
    let free = "use openacc\n#if _OPENACC\ncall acc_wait(1)\n#endif\nend\n";
    let files = [("a.f", fixed), ("b.FTN", fixed), ("-c d.F03", free), ("é.F23", free)];
    let mut build = BuildFixture::new(&files);
    for (name, _) in files {
        assert!(build.compile_to_fir(&[name]).contains("@_QPacc_wait"), "{name}");
    }
    build.options.flags = vec!["-fdefault-integer-8".into()];
    assert!(build.compile_to_fir(&["é.F23"]).contains("@_QPacc_wait"));
}

#[test]
fn an_abort_is_retried_with_plain_do_loops() {
    let program = "real a(9)\n!$acc kernels\ndo i = 1, 9\nif (a(i) > 0) exit\nend do\n!$acc end kernels\nend\n";
    assert!(BuildFixture::new(&[("a.f90", program)]).compile_to_fir(&["a.f90"]).contains("acc.kernels"));
}

#[test]
fn known_flang_errors_suggest_a_workaround() {
    for (program, help) in [("real(16) x\nend\n", "quadruple precision"), ("use absent\nend\n", "every source file")] {
        let error = BuildFixture::new(&[("a.f90", program)]).try_compile_to_fir(&["a.f90"]).unwrap_err();
        assert!(error.get_help().is_some_and(|text| text.contains(help)), "{error}");
    }
    assert_eq!(
        BuildFixture::new(&[("a.f90", "x = \nend\n")]).try_compile_to_fir(&["a.f90"]).unwrap_err().get_help(),
        None
    );
}

#[test]
fn a_variable_named_int_leaves_its_module_readable() {
    let modules = "module inner\ncontains\nsubroutine fill(int, n, a)\nreal a(-n:n + int)\na = int\nend\n\
                   subroutine round(x, a)\nreal a(int(x))\nend\nend\nmodule outer\nuse inner\nend\n";
    let main = "use outer\nreal a(4)\ncall fill(int=1, n=1, a=a)\ncall round(4.5, a)\nend\n";
    let build = BuildFixture::new(&[("modules.f90", modules), ("main.f90", main)]);
    assert!(build.compile_to_fir(&["modules.f90", "main.f90"]).contains("callee = @_QMinnerPfill"));
}

#[test]
fn errors_in_a_rewritten_file_quote_the_source() {
    let directive = "!$acc parallel loop copy(ALWAYS: a) private(k, k) ! comment";
    let program = format!("real a(2)\n{directive}\ndo i = 1, 2\nend do\nend\n");
    let error = BuildFixture::new(&[("a.f90", &program)]).try_compile_to_fir(&["a.f90"]).unwrap_err().to_string();
    assert!(error.contains("a.f90:2:48: error: 'k' appears in more than one"), "{error}");
    assert!(error.contains(directive) && !error.contains("accsim_"), "{error}");
}

#[test]
fn a_clause_from_a_macro_is_rewritten() {
    let program = "#define PART text(2:3)\ncharacter(4) text\n!$acc enter data create(PART, k)\nend\n";
    assert!(BuildFixture::new(&[("a.F90", program)]).compile_to_fir(&["a.F90"]).contains("acc.enter_data"));
}

#[test]
fn module_cycles_and_duplicates_are_reported() {
    let a = "module a\nuse b\nend\n";
    let b = "module b\nuse a\nend\n";
    let build = BuildFixture::new(&[("main.f90", "use a\nend\n"), ("a.f90", a), ("b.f90", b), ("again.f90", a)]);
    let cycle = build.try_compile_to_fir(&["main.f90", "a.f90", "b.f90"]).unwrap_err().to_string();
    assert!(cycle.contains("cycle") && cycle.contains("b.f90") && !cycle.contains("main.f90"), "{cycle}");
    let duplicate = build.try_compile_to_fir(&["a.f90", "again.f90"]).unwrap_err().to_string();
    assert!(duplicate.starts_with("module `a` is defined in both"), "{duplicate}");
}

#[test]
fn a_missing_or_old_flang_gives_the_install_command() {
    let mut build = BuildFixture::new(&[("a.f90", "end\n")]);
    let old = build.project.write_script("old", "[ $1 = --version ] && echo flang-new version 19.1.7; true");
    for (flang, message) in [(build.project.get_path("absent"), "was not found"), (old, "is version 19")] {
        build.options.flang = Some(flang);
        let error = build.try_compile_to_fir(&["a.f90"]).unwrap_err();
        assert!(error.to_string().contains(message), "{error}");
        assert!(error.get_help().unwrap().contains("apt-get install flang-22"));
    }
}
