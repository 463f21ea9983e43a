//! The end of a job whose ranks are separate processes.

use crate::report::Report;
use crate::runtime::Result;
use crate::runtime::mpi::LaunchedJob;

/// Makes `report` that of the whole job on rank 0. On the other ranks it keeps only its coverage, and gets the job's
/// exit status.
pub fn gather_reports(job: &LaunchedJob, report: &mut Report) -> Result<()> {
    let mut texts = vec![String::new(); job.get_rank_count()];
    texts[0] = serde_json::to_string(report).expect("a report has only string keys");
    for text in job.exchange_values(&texts)?.iter().skip(1).filter(|text| !text.is_empty()) {
        report.merge_rank(serde_json::from_str(text).expect("the rank has serialized a report"));
    }
    report.exit_code = job.exchange_values(&vec![report.exit_code; texts.len()])?[0];
    if job.get_rank() > 0 {
        report.findings.clear();
        report.warnings.clear();
        report.error = None;
    }
    Ok(())
}
