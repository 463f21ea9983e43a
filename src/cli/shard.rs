//! `--shard K/N`: one part of a list of jobs.

use std::iter::{Skip, StepBy};
use std::str::FromStr;

/// `number` counts from 1. Jobs are assigned round-robin, since adjacent jobs tend to have similar costs.
#[derive(Clone, Copy)]
pub struct Shard {
    number: usize,
    count: usize,
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse =
            |(number, count): (&str, &str)| Some(Self { number: number.parse().ok()?, count: count.parse().ok()? });
        let shard = text.split_once('/').and_then(parse).filter(|shard| (1..=shard.count).contains(&shard.number));
        shard.ok_or("expected K/N, where K is from 1 to N")
    }
}

impl Shard {
    pub fn select_jobs<I: IntoIterator>(self, jobs: I) -> StepBy<Skip<I::IntoIter>> {
        jobs.into_iter().skip(self.number - 1).step_by(self.count)
    }
}
