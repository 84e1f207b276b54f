//! `tile-latency`: reports where the time and the memory of each function go.

use std::io::{self, Write};
use std::path::PathBuf;
use std::{fmt, fs};

use rustc_hash::FxHashSet;
use serde_json::{Map, Value as Json, json};
use sidepass_ir::Module;
use sidepass_sdk::{Context, Info, Opt, Pass, Remark, Result, Stage};

use super::{MAX_OPS, all_functions, functions, name};
use crate::dialect::{CoreType, Memory, Operation};
use crate::{Costs, Peak, Profile, profile};

const SOURCE: Opt<String> =
    Opt::choice("source", &["dump", "rule"], "Take latencies from the dump, or from PyPTO's rule");
const COSTS: Opt<Option<PathBuf>> =
    Opt::path("costs", "A TOML table of latencies and memory sizes, which goes before the source");
const WRITE: Opt<bool> = Opt::flag("write", false, "Store each op's own latency in the graph");
/// How many cores of each type there are.
const CORES: [(CoreType, Opt<i64>); 4] = [
    (CoreType::AIV, Opt::integer("aiv", 0, "The number of vector cores; 0 is as many as needed")),
    (CoreType::AIC, Opt::integer("aic", 0, "The number of cube cores")),
    (CoreType::MIX, Opt::integer("mix", 0, "The number of cores for ops of type MIX")),
    (CoreType::AICPU, Opt::integer("aicpu", 0, "The number of AICPU cores")),
];

const CAVEAT: &str = "PyPTO's rule looks only at the size of the data. It ignores the opcode, \
                      so a matmul costs what an add does, and it is no measurement.";

/// The longest critical path that the text lists in full.
const STEPS_SHOWN: usize = 24;

/// The pass `tile-latency`.
#[derive(Clone, Copy, Debug, Default)]
pub struct TileLatency;

impl Pass for TileLatency {
    const INFO: Info = Info::new("tile-latency")
        .summary("Reports the critical path, core load and peak memory of a PyPTO graph")
        .stage(Stage::File)
        .options(&[
            SOURCE.spec(),
            COSTS.spec(),
            WRITE.spec(),
            MAX_OPS.spec(),
            CORES[0].1.spec(),
            CORES[1].1.spec(),
            CORES[2].1.spec(),
            CORES[3].1.spec(),
        ]);

    fn run_module(&mut self, m: &mut Module, cx: &mut Context) -> Result<()> {
        let functions = functions(m, cx)?;
        if functions.len() < all_functions(m)?.len() {
            // The time of a caller depends on that of its callees.
            return Ok(());
        }
        let ops: Vec<_> = functions.into_iter().flat_map(|f| f.operations(m)).collect();
        let (costs, origin) = choose_costs(m, &ops, cx)?;
        let cores = core_counts(cx)?;
        let mut report = format!("{origin}\n");
        cx.note(m.root(), origin);
        for profile in profile(m, &costs)? {
            let mut lines = describe(m, &profile, &costs);
            let bound = (!cores.is_empty()).then(|| Bound::of(&profile, &cores));
            lines.extend(bound.as_ref().map(Bound::to_string));
            report += &format!("\n{}\n  {}\n", profile.function.name(m), lines.join("\n  "));
            let remark = cx.note(profile.function.op(), lines.join("; "));
            record(remark, m, &profile, &costs);
            if let Some(bound) = bound {
                let binds =
                    bound.binding_load().map_or("critical path".into(), |it| it.core.to_string());
                remark.data("bound", bound.time()).data("bound_by", binds);
            }
            if cx.option(&WRITE) {
                let mut editor = profile.function.edit(m);
                for (op, _) in profile.latencies {
                    editor.set_latency(op, costs.latency(&editor, op));
                }
            }
        }
        // With stderr gone, the remarks still hold the report.
        let _ = io::stderr().write_all(report.as_bytes());
        Ok(())
    }
}

fn core_counts(cx: &Context) -> Result<Vec<(CoreType, u64)>> {
    let mut counts = Vec::new();
    for (core, option) in &CORES {
        let count = u64::try_from(cx.option(option));
        counts.push((*core, count.map_err(|_| format!("the number of {core} cores is negative"))?));
    }
    counts.retain(|&(_, count)| count > 0);
    Ok(counts)
}

/// The load of one type of core, spread evenly over the cores of that type.
struct Share {
    core: CoreType,
    count: u64,
    time: u64,
}

/// No schedule is faster than the critical path, or than the busiest cores.
struct Bound {
    path: u64,
    busiest: Option<Share>,
}

impl Bound {
    fn of(profile: &Profile, cores: &[(CoreType, u64)]) -> Self {
        let shares = cores.iter().filter_map(|&(core, count)| {
            Some(Share { core, count, time: profile.load.get(&core)?.div_ceil(count) })
        });
        Self { path: profile.length, busiest: shares.max_by_key(|share| share.time) }
    }

    fn binding_load(&self) -> Option<&Share> {
        self.busiest.as_ref().filter(|share| share.time > self.path)
    }

    fn time(&self) -> u64 {
        self.binding_load().map_or(self.path, |share| share.time)
    }
}

impl fmt::Display for Bound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "at least {}: ", self.time())?;
        match (self.binding_load(), &self.busiest) {
            (Some(Share { core, count, .. }), _) => {
                write!(
                    f,
                    "the load of {count} {core} binds, and the critical path is {}",
                    self.path
                )
            }
            (_, Some(Share { core, count, time })) => {
                write!(f, "the critical path binds, and the load of {count} {core} is {time} each")
            }
            _ => f.write_str("the critical path binds"),
        }
    }
}

/// The costs that the options ask for, and a sentence on where they come from.
fn choose_costs(m: &Module, ops: &[Operation], cx: &Context) -> Result<(Costs, String)> {
    let (costs, source) = match cx.option(&SOURCE).as_str() {
        "rule" => (Costs::default().by_rule(), "PyPTO's rule"),
        _ => (Costs::default(), "the dump, where PyPTO's rule put them"),
    };
    let Some(path) = cx.option(&COSTS) else {
        return Ok((costs, format!("Latencies are from {source}. {CAVEAT}")));
    };
    let text = fs::read_to_string(&path).map_err(|error| error.to_string());
    let costs = text.and_then(|text| costs.with_table(&text));
    let costs = costs.map_err(|error| format!("{}: {error}", path.display()))?;
    let in_table = ops.iter().filter(|&&op| costs.table_latency(m, op).is_some()).count();
    let mut origin = match ops.len() - in_table {
        0 => "All latencies are from the cost table.".into(),
        rest => format!(
            "Latencies are from the cost table for {in_table} of the ops, \
             and for {rest} from {source}. {CAVEAT}"
        ),
    };
    let opcodes: FxHashSet<_> = ops.iter().map(|op| op.opcode(m)).collect();
    let unused: Vec<_> = costs.table_opcodes().filter(|opcode| !opcodes.contains(opcode)).collect();
    if !unused.is_empty() {
        origin += &format!(" No op has these opcodes of the table: {unused:?}.");
    }
    Ok((costs, origin))
}

fn describe(m: &Module, profile: &Profile, costs: &Costs) -> Vec<String> {
    let path = &profile.critical_path;
    let mut steps: Vec<_> =
        path.iter().map(|&(op, latency)| format!("{} ({latency})", name(m, op))).collect();
    if steps.len() > STEPS_SHOWN {
        let hidden = STEPS_SHOWN / 2..steps.len() - STEPS_SHOWN / 2;
        steps.splice(hidden.clone(), [format!("{} more", hidden.len())]);
    }
    let load: Vec<_> = profile.load.iter().map(|(core, load)| format!("{core} {load}")).collect();
    let mut lines = vec![
        format!(
            "critical path: {} over {} of {} ops",
            profile.length,
            path.len(),
            profile.latencies.len()
        ),
        format!("path: {}", steps.join(" -> ")),
        format!("load: {}", load.join(", ")),
    ];
    lines.truncate(if path.is_empty() { 1 } else { lines.len() });
    lines.extend(
        profile.memory.iter().map(|(&level, &peak)| describe_peak(level, peak, costs.size(level))),
    );
    if profile.unresolved_calls > 0 {
        lines.push(format!(
            "calls counted without their callee, which is not in this file: {}",
            profile.unresolved_calls
        ));
    }
    lines
}

fn describe_peak(level: Memory, peak: Peak, size: Option<u64>) -> String {
    let at_least = if peak.is_lower_bound { "at least " } else { "" };
    let level = if level == Memory::UNKNOWN { "unassigned".into() } else { level.to_string() };
    let start = format!("peak {level}: {at_least}{}", peak.bytes);
    let Some(size) = size else { return format!("{start} bytes") };
    let verdict = if peak.bytes > size { ", which does not fit" } else { "" };
    format!(
        "{start} of {size} bytes ({:.0}%){verdict}",
        100.0 * peak.bytes as f64 / size.max(1) as f64
    )
}

fn record(remark: &mut Remark, m: &Module, profile: &Profile, costs: &Costs) {
    let path: Vec<_> = profile.critical_path.iter().map(|step| step.0.magic(m)).collect();
    let latencies =
        profile.latencies.iter().map(|&(op, n)| (op.magic(m).to_string(), Json::from(n)));
    let memory = profile.memory.iter().map(|(&level, peak)| {
        let entry =
            json!({"peak": peak.bytes, "size": costs.size(level), "at_least": peak.is_lower_bound});
        (level.to_string(), entry)
    });
    remark.function = Some(profile.function.name(m).into());
    remark
        .data("critical_path", profile.length)
        .data("path", path)
        .data("latencies", Map::from_iter(latencies))
        .data("load", json!(profile.load))
        .data("memory", Map::from_iter(memory));
}
