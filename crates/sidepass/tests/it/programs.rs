//! Whole programs keep their results under the built-in passes. `cargo xtask sweep` has the same
//! checks at full size.

use sidepass_harness::cases::Case;
use sidepass_harness::csmith::{self, Verdict};
use sidepass_harness::{FileTest, Project, check_all, compare_loops, fidelity, search_loops};

use crate::support::{HOSTS, MAIN_HOSTS, cc};

const TRANSFORMS: &str = "--verify -p licm -p widen-compare -p widen-search -p prefetch";

#[test]
fn file_tests_pass() {
    for host in HOSTS {
        let compiler = cc("", host);
        check_all(FileTest::all(&compiler).unwrap(), |test| test.check(&compiler)).unwrap();
    }
}

#[test]
fn odd_programs_survive_every_pass() {
    for host in MAIN_HOSTS {
        FileTest::check_odd_programs(
            &cc(&format!("{TRANSFORMS} -p loop-profile"), host).flags("-O2 -g -Wno-pass-failed"),
        )
        .unwrap();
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
    for folder in ["licm", "widen-search", "prefetch"] {
        tests.extend(FileTest::in_folder(folder, &compiler).unwrap());
    }
    let check = |test: &FileTest| {
        let compiler = compiler.flags(&test.language_flags());
        fidelity::check_debug_neutral(&compiler, fidelity::alone(test.path()))
    };
    check_all(tests, check).unwrap();
}

#[test]
fn generated_compare_loops_keep_their_results() {
    for (host, first_seed) in MAIN_HOSTS.iter().zip([0, 20]) {
        let compiler = cc(TRANSFORMS, host);
        let check = |seed: &u64| compare_loops::check(&compiler, *seed, 30);
        let verdicts = check_all(first_seed..first_seed + 3, check).unwrap();
        let verdicts: Vec<_> = verdicts.iter().flatten().collect();
        let widened = verdicts.iter().filter(|verdict| verdict.widened).count();
        assert!(2 * widened > verdicts.len(), "{host} widened {widened} of {}", verdicts.len());
    }
}

#[test]
fn generated_search_loops_keep_their_results() {
    for (host, first_seed) in MAIN_HOSTS.iter().zip([0, 14]) {
        let compiler = cc("--verify -p widen-search", host);
        let verdicts =
            check_all(first_seed..first_seed + 3, |seed| search_loops::check(&compiler, *seed, 16))
                .unwrap();
        let verdicts: Vec<_> = verdicts.iter().flatten().collect();
        let widened = verdicts.iter().filter(|verdict| verdict.widened).count();
        assert!(2 * widened > verdicts.len(), "{host} widened {widened} of {}", verdicts.len());
    }
}

#[test]
fn csmith_programs_keep_their_results() {
    for (host, first_seed) in MAIN_HOSTS.iter().zip([1, 7]) {
        let compiler = cc(TRANSFORMS, host);
        let verdicts =
            check_all(first_seed..first_seed + 3, |seed| csmith::check(&compiler, *seed));
        let verdicts = verdicts.unwrap();
        let is_edited = |verdict| matches!(verdict, &Verdict::Same { edits: 1.. });
        assert!(verdicts.iter().any(is_edited), "{host}: {verdicts:?}");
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
    let seen = check_all(zlib.units(), |unit| fidelity::check_identical(&compiler, unit.compile()));
    assert!(seen.unwrap().iter().all(|functions| *functions > 0));
}

#[test]
#[ignore = "reads ../shared"]
fn shared_cases_keep_their_results_and_get_their_remarks() {
    for host in MAIN_HOSTS {
        let compiler = cc(TRANSFORMS, host);
        check_all(Case::all(&compiler).unwrap(), |case| case.check(&compiler, "-O2")).unwrap();
    }
}
