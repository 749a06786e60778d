//! Failed checks, from the record that a kernel fills in to every read of what that kernel wrote.
//!
//! The host learns of a fault long after it has queued the work that uses the kernel's outputs. So
//! memory notes which launches it was computed from, and a read looks at their records.
//!
//! | Type | Is |
//! |---|---|
//! | [`Records`] | Where kernels report to |
//! | [`Timeline`] | A stream's launches that can fail, numbered, and those that did |
//! | [`Taint`] | The launches and the failures that some data comes from |
//! | [`Provenance`] | The taints of an allocation's bytes |
//! | [`Watch`] | What a stream's waits report |
//!
//! Locks are taken in the order watch, provenance, timeline.

mod label;
mod provenance;
mod record;
mod taint;
mod timeline;
mod watch;

pub(crate) use label::Label;
pub(super) use label::{Labels, Suspect};
pub(super) use provenance::Provenance;
pub(super) use record::{Records, SpareRecords};
pub(super) use taint::Taint;
pub(super) use timeline::{Marks, Timeline, Visit};
pub(super) use watch::{Watch, report};
