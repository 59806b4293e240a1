//! `tacit drift`.

use std::path::PathBuf;

use anyhow::ensure;
use serde_json::json;
use tacit_engine::command::{Format, Outcome};
use tacit_engine::{Host, wording};

use super::subject::{Choice, reading};
use super::{rounded, share_of_all};
use crate::analysis::users::{Census, DEFAULT_CONFIDENCE, Distance, Tracker};
use crate::codes::USER_MODEL_STALE;
use crate::present::words;
use crate::reading::read;

#[derive(clap::Args)]
pub(super) struct Arguments {
    #[command(flatten)]
    choice: Choice,
    /// The logs that the user model came from
    #[arg(long, value_name = "LOG", required = true, num_args = 1..)]
    old: Vec<PathBuf>,
    /// The logs of today's users
    #[arg(long, value_name = "LOG", required = true, num_args = 1..)]
    new: Vec<PathBuf>,
    /// The model conforms if 1 less the correlation is at least this
    #[arg(long, default_value_t = DEFAULT_CONFIDENCE, value_parser = share_of_all)]
    confidence: f64,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Fail if the model is stale
    #[arg(long)]
    strict: bool,
}

pub(super) fn run(host: &mut Host, arguments: &Arguments) -> anyhow::Result<Outcome> {
    let (db, subject) = (host.db(), arguments.choice.open(host)?);
    let machine = subject.machine.as_deref();
    let block = subject
        .user(db, None)
        .and_then(|(_, user)| user.block.as_deref())
        .filter(|_| machine.is_none());
    let follow = |age: &str, paths: &[PathBuf]| {
        let (logs, observers) =
            (subject.logs(db, paths)?, || (Tracker::new(block, machine), Census::of_everyone()));
        let ((tracker, census), found) =
            reading("Following users", |it| read(&logs, observers, it))?;
        ensure!(found.sessions > 0, "the {age} logs have no steps");
        Ok((tracker.finish(), census, found.remarks.names_sessions))
    };
    let (old, new) = (follow("old", &arguments.old)?, follow("new", &arguments.new)?);
    let [old_has, new_has] = [&old, &new].map(|side| side.1.has_users());
    ensure!(
        old_has == new_has,
        "only the {} logs have a `user`; give its column one name in both",
        if old_has { "old" } else { "new" }
    );
    for (age, own, other) in [("old", &old, &new), ("new", &new, &old)] {
        ensure!(
            own.2 || !other.2 || own.0.sessions > 1,
            "the {age} logs have no `session`, and so are one session; give its column one name in both"
        );
    }
    let (pyramids, distance) = (old.1.compare(&new.1), Distance::between(&old.0, &new.0));
    let (confidence, conforms) = (arguments.confidence, pyramids.conforms(arguments.confidence));
    let is_stale = !conforms || distance.is_stale();

    let output = match arguments.format {
        Format::Json => {
            let side = |sessions, classes: [u64; 3]| json!({ "sessions": sessions, "users": classes.iter().sum::<u64>(), "classes": classes });
            let report = json!({
                "correlation": rounded(pyramids.correlation()),
                "confidence": confidence,
                "conforms": conforms,
                "distance": rounded(distance.mean),
                "stale": is_stale,
                "old": side(old.0.sessions, pyramids.old),
                "new": side(new.0.sessions, pyramids.new),
            });
            format!("{report:#}\n")
        }
        Format::Text => {
            let conformance = if conforms { "conforms" } else { "does not conform" };
            let verdict = if is_stale {
                format!(
                    "warning[{}]: users have changed; `tacit learn user --update` adapts the model.",
                    USER_MODEL_STALE.name
                )
            } else {
                "Users have not changed enough to matter.".to_owned()
            };
            let (heads, choices) = (words::pyramids(&pyramids), words::distance(&distance));
            let refused = new.0.first_refused.as_deref().map_or(String::new(), |input| {
                format!(
                    "The machine refuses an input, such as {}, in {}.\n",
                    wording::name(input),
                    wording::count(new.0.lost as usize, "new session")
                )
            });
            format!(
                "{heads}\nBy that, the model {conformance} at confidence {confidence}.\n{choices}\n{refused}{verdict}\n"
            )
        }
    };
    Ok(if is_stale && arguments.strict { Outcome::Faults(output) } else { Outcome::Done(output) })
}
