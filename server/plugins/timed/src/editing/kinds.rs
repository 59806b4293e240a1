//! The kinds of name in a spec.

use tacit_engine::ide::{Look, NameKind, Standing};

use crate::syntax::slots::{Kind, Slot};

pub(super) static MACHINE: NameKind = NameKind { noun: "a machine", look: Look::Namespace };
pub(super) static STATE: NameKind = NameKind { noun: "a state", look: Look::Type };
pub(super) static INPUT: NameKind = NameKind { noun: "an input", look: Look::Variable };
pub(super) static OUTPUT: NameKind = NameKind { noun: "an output", look: Look::Constant };
pub(super) static USER_STATE: NameKind =
    NameKind { noun: "a state of this user", look: Look::Type };
static RULE: NameKind = NameKind { noun: "an invariant or a deadline", look: Look::Function };
static USER: NameKind = NameKind { noun: "a user", look: Look::Namespace };
static LOG: NameKind = NameKind { noun: "a log", look: Look::Namespace };

pub(super) fn name_kind(slot: Slot, within: Option<Kind>) -> Option<(&'static NameKind, Standing)> {
    Some(match slot {
        Slot::Title(Kind::Machine) => (&MACHINE, Standing::Declaration),
        Slot::Title(Kind::User) => (&USER, Standing::Declaration),
        Slot::Title(Kind::Log) => (&LOG, Standing::Declaration),
        Slot::Title(_) => (&RULE, Standing::Declaration),
        Slot::Machine => (&MACHINE, Standing::Use),
        Slot::State(standing) if within == Some(Kind::User) => (&USER_STATE, standing),
        Slot::State(standing) => (&STATE, standing),
        Slot::Input(standing) => (&INPUT, standing),
        Slot::Output(standing) => (&OUTPUT, standing),
        Slot::Keyword | Slot::Path | Slot::Number | Slot::Text => return None,
    })
}
