//! Whole programs keep their results under the built-in passes. `cargo xtask sweep` has the same
//! checks at full size.

use sidepass_harness::cases::Case;
use sidepass_harness::csmith::{self, Verdict};
use sidepass_harness::{FileTest, Project, check_all, compare_loops, fidelity};

use crate::support::{HOSTS, cc};

const TRANSFORMS: &str = "--verify -p licm -p widen-compare";

#[test]
fn file_tests_pass() {
    for host in HOSTS {
        let compiler = cc("", host);
        check_all(FileTest::all(&compiler).unwrap(), |test| test.check(&compiler)).unwrap();
    }
}

#[test]
fn odd_programs_survive_every_pass() {
    for host in HOSTS {
        FileTest::check_odd_programs(&cc(TRANSFORMS, host).flags("-O2 -g")).unwrap();
    }
}

#[test]
fn mlir_opt_accepts_the_dumps_of_odd_and_of_changed_code() {
    let compiler = cc(&format!("-p identity {TRANSFORMS}"), HOSTS[0]).flags("-O2");
    let check = |test: &FileTest| {
        let compiler = compiler.flags(&test.language_flags());
        fidelity::with_checked_dumps(&compiler, |compiler| {
            fidelity::compile_only(compiler, fidelity::alone(test.path()))
        })
    };
    let dumps = check_all(FileTest::all(&compiler).unwrap(), check).unwrap();
    assert!(dumps.iter().all(|count| *count >= 2), "{dumps:?}");
}

#[test]
fn debug_info_does_not_change_the_code() {
    let compiler = cc(TRANSFORMS, "gcc-12").flags("-O2");
    let mut tests = FileTest::in_folder("widen-compare", &compiler).unwrap();
    tests.extend(FileTest::in_folder("licm", &compiler).unwrap());
    check_all(tests, |test| fidelity::check_debug_neutral(&compiler, fidelity::alone(test.path())))
        .unwrap();
}

#[test]
fn generated_compare_loops_keep_their_results() {
    for (host, first_seed) in HOSTS.iter().zip((0..).step_by(10)) {
        let compiler = cc(TRANSFORMS, host);
        let check = |seed: &u64| compare_loops::check(&compiler, *seed, 30);
        let verdicts = check_all(first_seed..first_seed + 3, check).unwrap();
        let verdicts: Vec<_> = verdicts.iter().flatten().collect();
        let widened = verdicts.iter().filter(|verdict| verdict.widened).count();
        assert!(2 * widened > verdicts.len(), "{host} widened {widened} of {}", verdicts.len());
    }
}

#[test]
fn csmith_programs_keep_their_results() {
    for (host, first_seed) in HOSTS.iter().zip((1..).step_by(3)) {
        let compiler = cc(TRANSFORMS, host);
        let verdicts =
            check_all(first_seed..first_seed + 3, |seed| csmith::check(&compiler, *seed));
        assert!(verdicts.unwrap().iter().any(|verdict| *verdict != Verdict::Endless));
    }
}

#[test]
fn xz_compresses_the_same_with_its_loops_widened() {
    let remarks = tempfile::NamedTempFile::new().unwrap();
    let compiler = cc("-p widen-compare", HOSTS[0]).flags("-O2").remarks_to(remarks.path());
    "xz".parse::<Project>().unwrap().check(&compiler).unwrap();
    let remarks = sidepass_harness::read_remarks(remarks.path()).unwrap();
    assert!(remarks.iter().any(|remark| remark.is_applied("widen-compare", "bt_find_func")));
}

#[test]
fn identity_leaves_the_objects_of_zlib_identical() {
    let compiler = cc("-p identity", HOSTS[0]).flags("-O2 -g");
    let zlib: Project = "zlib".parse().unwrap();
    check_all(zlib.units(), |unit| fidelity::check_identical(&compiler, unit.compile())).unwrap();
}

#[test]
#[ignore = "reads ../shared"]
fn shared_cases_keep_their_results_and_get_their_remarks() {
    for host in HOSTS {
        let compiler = cc(TRANSFORMS, host);
        check_all(Case::all(&compiler).unwrap(), |case| case.check(&compiler, "-O2")).unwrap();
    }
}
