//! Messages for deadlocks, and for races with pending requests.

use accsim_sim::{AccessKind, Queue, Site};
use indexmap::IndexMap;

use super::builder::DiagnosticBuilder;
use super::phrases::{describe_queue, describe_ranks};
use super::races::get_verb;
use crate::code::{LocationKey, SourceLocation};
use crate::diagnostics::{AwaitedEvent, BlockedCall, Deadlock};
use crate::report::context::resolve_position;
use crate::report::source::VariableUse;
use crate::report::{Note, Position};

/// The maximum number of ranks at one location whose peers are listed.
const MAX_LISTED_RANKS: usize = 4;

fn describe_awaited_event(event: AwaitedEvent) -> String {
    match event {
        AwaitedEvent::Message { source, tag } => format!(
            "a message from {}{}",
            source.map_or("any rank".into(), |source| format!("rank {source}")),
            tag.map_or(String::new(), |tag| format!(" with tag {tag}"))
        ),
        AwaitedEvent::Receive { destination, tag } => {
            format!("rank {destination} to receive its message with tag {tag}")
        }
        AwaitedEvent::Collective => "the other ranks".into(),
        AwaitedEvent::Reply { target } => format!("rank {target} to grant or complete an access"),
    }
}

/// The sentences for `calls`, which are at one location. Ranks that wait for the same event share one.
fn describe_blocked_calls(calls: &[&BlockedCall]) -> Vec<String> {
    let mut ranks_by_event = IndexMap::<_, Vec<_>>::new();
    for call in calls {
        ranks_by_event.entry(describe_awaited_event(call.event)).or_default().push(call.rank);
    }
    let describe_wait = |ranks: &[usize]| {
        format!("{} {} in {}", describe_ranks(ranks), if ranks.len() == 1 { "waits" } else { "wait" }, calls[0].routine)
    };
    let listed = ranks_by_event.iter().take(MAX_LISTED_RANKS);
    let mut sentences: Vec<_> = listed.map(|(event, ranks)| format!("{} for {event}", describe_wait(ranks))).collect();
    let mut other_ranks: Vec<_> = ranks_by_event.into_values().skip(MAX_LISTED_RANKS).flatten().collect();
    other_ranks.sort_unstable();
    sentences.extend((!other_ranks.is_empty()).then(|| format!("{} too", describe_wait(&other_ranks))));
    sentences
}

impl DiagnosticBuilder<'_> {
    fn resolve_location(&self, (file, line, column): &LocationKey) -> Position {
        let location = SourceLocation { file, line: *line, column: *column };
        resolve_position(self.context.sources, location, None, VariableUse::Any)
    }

    pub(super) fn describe_deadlock(&mut self, deadlock: &Deadlock) {
        let primary = deadlock.get_primary_call();
        let mut calls_by_locations = IndexMap::from([(&primary.locations, Vec::new())]);
        for call in &deadlock.calls {
            calls_by_locations.entry(&call.locations).or_default().push(call);
        }
        for (locations, calls) in calls_by_locations {
            let position = locations.first().map(|location| self.resolve_location(location));
            let notes =
                describe_blocked_calls(&calls).into_iter().map(|message| Note { message, position: position.clone() });
            self.diagnostic.notes.extend(notes);
            // The stack of the diagnostic has the callers of the primary call.
            if locations.len() > 1 && *locations != primary.locations {
                let callers: Vec<_> =
                    locations[1..].iter().map(|caller| self.resolve_location(caller).to_string()).collect();
                let ranks: Vec<_> = calls.iter().map(|call| call.rank).collect();
                self.add_remark(format!("the callers on {} are at {}", describe_ranks(&ranks), callers.join(", ")));
            }
        }
        let Note { message: label, position } = self.diagnostic.notes.remove(0);
        self.diagnostic.position = position;
        self.diagnostic.variable = None;
        let blocked_ranks: Vec<_> = deadlock.calls.iter().map(|call| call.rank).collect();
        let exited_ranks: Vec<_> = (0..deadlock.rank_count).filter(|rank| !blocked_ranks.contains(rank)).collect();
        if !exited_ranks.is_empty() {
            self.add_remark(format!("{} exited", describe_ranks(&exited_ranks)));
        }
        if deadlock.rank_count > 1 {
            self.diagnostic.ranks = blocked_ranks;
        }
        if deadlock.is_fatal() {
            self.set_message("no rank can continue", label);
            self.set_help("give each receive a send with its source, tag and communicator, and make all ranks call the same collective routines");
        } else {
            self.set_message("no rank can continue unless MPI buffers a send", label);
            self.add_remark(
                "a library buffers only small messages, if any; accsim now buffers this send, and continues",
            );
            self.set_help("post the receive before this waits: use MPI_Irecv first, or MPI_Sendrecv");
        }
    }

    pub(super) fn describe_request_race(
        &mut self,
        access: AccessKind,
        queue: Option<Queue>,
        earlier: (AccessKind, Site),
    ) {
        if access == AccessKind::Read {
            self.point_at_read();
        }
        let subject = queue.map_or("the program".into(), describe_queue);
        let verb = get_verb(access);
        self.set_message(
            format!("{subject} {verb} {} while a pending MPI request owns it", self.quote_element()),
            format!("{} {verb} it without waiting", self.describe_subject(self.site)),
        );
        let note = format!("this starts the request, which {} it until it is completed", get_verb(earlier.0));
        self.add_statement_note(earlier.1, &note);
        self.set_help("complete the request before this, with MPI_Wait or the window's synchronization");
    }
}
