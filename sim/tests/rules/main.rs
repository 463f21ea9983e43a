//! Tests of the rules of the data environment, through the public interface.

mod attachment;
mod batches;
mod clauses;
mod coherence;
mod counters;
mod devices;
mod fixture;
mod gangs;
mod loops;
mod memory;
mod presence;
mod queues;
mod routines;
mod trace;
