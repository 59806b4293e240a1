//! Pictures of scenarios, and of the traces that lead to faults.

mod scenario;
mod trace;

use tacit_engine::jobs::Jobs;
use tacit_engine::picture::Offer;
use tacit_engine::{Db, File};

pub fn pictures<'db>(db: &'db dyn Db, file: File, jobs: &mut Jobs) -> Vec<Offer<'db>> {
    if crate::is_scenario(db, file) {
        scenario::offers(db, file)
    } else {
        trace::offers(db, file, jobs)
    }
}
