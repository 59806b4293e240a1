//! Streaming readers of rows: CSV and its kin, JSON Lines, XES, OTLP JSON and lists of items,
//! gzipped or not.
//!
//! It knows files as people save them, and how numbers and dates are spelt in them. It does not
//! know what a row means, and holds no more of a file than a few records.

mod bare;
mod baskets;
mod bookmark;
mod clock;
mod delimited;
mod error;
mod json;
mod number;
mod otlp;
mod quoted;
mod row;
mod sorter;
mod source;
mod table;
mod window;
mod xes;

pub use baskets::{Baskets, Separator};
pub use bookmark::Bookmark;
pub use clock::{Clock, DateOrder, TimeError, moment_text};
pub use error::{Error, Halt};
pub use number::{
    Decimal, DecimalMark, ROUNDED, is_rounded, nanoseconds_in, parse_duration, plain_number,
};
pub use row::Row;
pub use sorter::Sorter;
pub use source::Source;
pub use table::{Format, Table};

#[cfg(test)]
mod tests;
