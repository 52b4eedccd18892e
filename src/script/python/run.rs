//! Drives the interpreter, answering it from a [`Host`], until it ends or waits.

use std::{
    mem,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
};

use monty::{FunctionCall, NameLookup, OsCall, RunProgress};
use monty_types::{
    BuiltinsFunctions, ExcType, ExtFunctionResult, MontyException, MontyObject, NameLookupResult, OsFunctionCall,
    PrintWriter,
};
use serde::{Deserialize, Serialize};

use super::{
    bridge::{Bridge, tidy},
    budget::{Account, Budget, MAX_MEMORY_BYTES},
    calendar,
    data::{Arguments, Data, Raise, Target},
    held::Held,
    host::{Host, Reply},
    paused::{MAX_PAUSED_BYTES, Suspended},
    program::{Code, Program},
};
use crate::model::Problem;

/// What one question to the host costs, beside the size of what is passed.
const STEPS_PER_QUESTION: u64 = 20;

pub enum Outcome<W> {
    Done(Data),
    Waiting(W, Paused),
}

/// A run that waits.
#[derive(Serialize, Deserialize)]
pub struct Paused {
    code: Arc<Code>,
    state: Suspended,
    bridge: Bridge,
    held: Held,
}

impl Paused {
    /// Goes on, with `result` as the value of the call that waited.
    pub fn resume<H: Host>(
        self,
        result: Result<Data, Raise>,
        budget: Budget,
        host: &mut H,
    ) -> Result<Outcome<H::Wait>, Problem> {
        let Self { code, state, bridge, held } = self;
        let (mut call, kept) = (state.restore(&code.image))
            .ok_or_else(|| Problem::new(&*code.file, code.line, "a handler from another build cannot go on"))?;
        call.tracker_mut().set_max_duration(budget.time);
        let mut run = Run { code, bridge, held, account: Account::new(budget), kept, missing: None, host };
        let progress = run.answer(call, result);
        run.drive(progress)
    }
}

pub(super) fn start<H: Host>(
    program: &Program,
    positional: Vec<Data>,
    named: Vec<(String, Data)>,
    budget: Budget,
    host: &mut H,
) -> Result<Outcome<H::Wait>, Problem> {
    let (code, account) = (program.code.clone(), Account::new(budget));
    let mut run = Run { code, bridge: Bridge::default(), held: Held::default(), account, kept: 0, missing: None, host };
    let inputs = vec![
        run.bridge.object(Data::List(positional)),
        run.bridge.object(Data::Dict(named.into_iter().map(|(name, value)| (Data::Text(name), value)).collect())),
        MontyObject::BuiltinFunction(BuiltinsFunctions::Print),
        if run.code.holding { MontyObject::dict(vec![]) } else { MontyObject::None },
    ];
    let runner = program.runner.lock().clone();
    let progress = run.interpret(|writer| runner.start(inputs, budget.tracker(), writer));
    run.drive(progress)
}

fn target_of(data: &Data) -> Option<Target> {
    match data {
        Data::Entity { id, .. } => Some(Target::Entity(*id)),
        Data::Part(id, name) | Data::Table(id, name) => Some(Target::Part(*id, name.clone())),
        Data::World => Some(Target::World),
        _ => None,
    }
}

type Progress = Result<RunProgress, MontyException>;

struct Run<'a, H> {
    code: Arc<Code>,
    bridge: Bridge,
    held: Held,
    account: Account,
    /// The memory that it held when it last waited.
    kept: usize,
    /// The last attribute that was not there, and the host's words for that. The interpreter is told only
    /// "undefined", which is what `hasattr` needs.
    missing: Option<(String, String)>,
    host: &'a mut H,
}

impl<H: Host> Run<'_, H> {
    /// Runs the interpreter. If it panics, as at a length that overflows, that is only the script's fault.
    fn interpret(&mut self, step: impl FnOnce(PrintWriter) -> Progress) -> Progress {
        catch_unwind(AssertUnwindSafe(|| step(PrintWriter::Callback(&mut self.account))))
            .unwrap_or_else(|_| Err(Raise::Fatal("the interpreter cannot do this".into()).into()))
    }

    fn drive(mut self, mut progress: Progress) -> Result<Outcome<H::Wait>, Problem> {
        loop {
            mem::take(&mut self.account.printed).lines().for_each(|line| self.host.print(&tidy(line)));
            progress = match progress.map_err(|error| self.fault(&error))? {
                RunProgress::Complete(value) => return Ok(Outcome::Done(self.bridge.data(value))),
                RunProgress::NameLookup(lookup) => self.look_up(lookup),
                RunProgress::OsCall(call) => self.read_clock(call),
                RunProgress::ResolveFutures(futures) => self
                    .interpret(|writer| futures.abort(Raise::Fatal("there is no `await` here".into()).into(), writer)),
                RunProgress::FunctionCall(call) if call.function_name == "_dm_date" => {
                    let date = self.charge(Ok(Data::None)).and_then(|_| calendar::from_timestamp(&call.args));
                    self.give(call, date)
                }
                RunProgress::FunctionCall(mut call) => match self.call(&mut call) {
                    Ok(Reply::Now(value)) => self.answer(call, Ok(value)),
                    Err(raise) => self.answer(call, Err(raise)),
                    Ok(Reply::Wait(wait)) => {
                        let (is_brief, taken) = (self.host.is_brief(&wait), self.kept + self.account.bytes_taken());
                        match Suspended::new(Box::new(call), &self.code.image, is_brief, taken) {
                            Ok(state) => {
                                let Self { code, bridge, held, .. } = self;
                                return Ok(Outcome::Waiting(wait, Paused { code, state, bridge, held }));
                            }
                            Err(call) => {
                                let message = format!("kept more than {MAX_PAUSED_BYTES} bytes while waiting");
                                self.answer(*call, Err(Raise::Fatal(message)))
                            }
                        }
                    }
                },
            };
        }
    }

    fn answer(&mut self, call: FunctionCall, result: Result<Data, Raise>) -> Progress {
        let result = self.charge(result).map(|value| self.bridge.object(value));
        self.give(call, result)
    }

    fn give(&mut self, call: FunctionCall, result: Result<MontyObject, Raise>) -> Progress {
        self.interpret(|writer| match result {
            Ok(value) => call.resume(ExtFunctionResult::Return(value), writer),
            Err(raise @ Raise::Fatal(_)) => call.abort(raise.into(), writer),
            Err(raise) => call.resume(MontyException::from(raise), writer),
        })
    }

    /// `datetime.now()` and `date.today()` follow the host's `now()`. All else of the system is sealed off.
    fn read_clock(&mut self, call: OsCall) -> Progress {
        let mut seconds = || match self.host.call(None, &mut Arguments::none("now"))? {
            Reply::Now(Data::Int(ms)) => self.charge(Ok(Data::None)).map(|_| ms as f64 / 1000.0),
            _ => Err(Raise::Fatal("there is no clock here".into())),
        };
        let result = match &call.function_call {
            OsFunctionCall::DateToday => seconds().and_then(calendar::date),
            OsFunctionCall::DateTimeNow(zone) => {
                seconds().and_then(|seconds| calendar::datetime(seconds, zone.clone())).map(MontyObject::DateTime)
            }
            _ => Err(Raise::Fatal("there is no file system here".into())),
        };
        self.interpret(|writer| match result {
            Ok(value) => call.resume(ExtFunctionResult::Return(value), writer),
            Err(raise) => call.abort(raise.into(), writer),
        })
    }

    fn charge(&mut self, result: Result<Data, Raise>) -> Result<Data, Raise> {
        self.account.spend(STEPS_PER_QUESTION + result.as_ref().map_or(0, Data::weight))?;
        result
    }

    fn look_up(&mut self, lookup: NameLookup) -> Progress {
        let Some(target) = lookup.object_id().and_then(|uuid| self.bridge.target(uuid)) else {
            // Every other name was checked when the file was compiled, so this is a function of the host's.
            let function = MontyObject::Function { name: lookup.name.clone(), docstring: None };
            return self.interpret(|writer| lookup.resume(function, writer));
        };
        let name = lookup.name.as_str();
        let mut key = self.held.key(&target, name);
        let value = if key.is_some() { Ok(Data::None) } else { self.account.for_host(|| self.host.get(&target, name)) };
        if let (None, Ok(value)) = (key, &value) {
            key = self.note(&target, name, value);
        }
        let result = match (self.charge(value), key) {
            (Ok(_), Some(key)) => MontyObject::Tuple(vec![MontyObject::Ellipsis, MontyObject::Int(key)]).into(),
            (Ok(value), None) => self.bridge.object(value).into(),
            (Err(raise @ Raise::Fatal(_)), _) => return self.interpret(|writer| lookup.abort(raise.into(), writer)),
            (Err(Raise::Attribute(message)), _) => {
                self.missing = Some((lookup.name.clone(), message));
                NameLookupResult::Undefined
            }
            (Err(raise), _) => NameLookupResult::Error(raise.into()),
        };
        self.interpret(|writer| lookup.resume(result, writer))
    }

    fn note(&mut self, target: &Target, name: &str, value: &Data) -> Option<i64> {
        let holds = self.code.holding && self.host.owns(target);
        self.held.note(target, name, holds && matches!(value, Data::List(_) | Data::Dict(_)))
    }

    fn call(&mut self, call: &mut FunctionCall) -> Result<Reply<H::Wait>, Raise> {
        let named = |(name, value): (MontyObject, _)| (name.to_string(), self.bridge.data(value));
        let mut arguments = Arguments {
            at: self.account.calling_from.take_if(|_| super::budget::MOVING_FUNCTIONS.contains(&&*call.function_name)),
            function: mem::take(&mut call.function_name),
            positional: mem::take(&mut call.args).into_iter().map(|value| self.bridge.data(value)).collect(),
            named: mem::take(&mut call.kwargs).into_iter().map(named).collect(),
        };
        let passed = arguments.positional.iter().chain(arguments.named.iter().map(|(_, value)| value));
        self.account.spend(passed.map(Data::weight).sum())?;
        let mut target = call.object_id.and_then(|uuid| self.bridge.target(uuid));
        if let Some((receiver, name)) = self.bridge.method(&arguments.function) {
            (target, arguments.function) = (Some(receiver), name.into());
        }
        Ok(Reply::Now(match arguments.function.as_str() {
            "_dm_assign" => self.assign(&mut arguments)?,
            "_dm_fetch" => self.held.fetch(&arguments.required("key")?, self.host)?,
            "_dm_row" => self.row(&mut arguments)?,
            "_dm_too_large" => {
                let what = "this value is too large to copy: with each repeat of its parts, it is more than";
                return Err(Raise::Fatal(format!("{what} {MAX_MEMORY_BYTES} bytes of memory")));
            }
            "_dm_method" => {
                let target = target_of(&arguments.required("target")?);
                arguments.function = arguments.text("name")?;
                return self.account.for_host(|| self.host.call(target.as_ref(), &mut arguments));
            }
            "_dm_changed" => self.held.changed(self.host),
            "_dm_store" => self.held.store(arguments.required("held")?, self.host).map(|()| Data::None)?,
            _ => return self.account.for_host(|| self.host.call(target.as_ref(), &mut arguments)),
        }))
    }

    /// False for an object that is not the host's, else true or the key to hold the value under.
    fn assign(&mut self, arguments: &mut Arguments) -> Result<Data, Raise> {
        let Some(target) = target_of(&arguments.required("target")?) else { return Ok(Data::Bool(false)) };
        let (name, value) = (arguments.text("name")?, arguments.required("value")?);
        let shape = if matches!(value, Data::List(_) | Data::Dict(_)) { Data::List(vec![]) } else { Data::None };
        self.account.for_host(|| self.host.set(&target, &name, value))?;
        Ok(self.note(&target, &name, &shape).map_or(Data::Bool(true), Data::Int))
    }

    /// `None` if the table has no such row, else the key that it is held under, or a copy of it.
    fn row(&mut self, arguments: &mut Arguments) -> Result<Data, Raise> {
        let Some(table) = target_of(&arguments.required("table")?) else { return Ok(Data::None) };
        let (key, hold) = (arguments.text("key")?, arguments.flag("hold")?);
        if let Some(held) = self.held.key(&table, &key) {
            return Ok(Data::Int(held));
        }
        match self.account.for_host(|| self.host.get(&table, &key)) {
            Ok(row) if hold => Ok(self.note(&table, &key, &row).map_or(row, Data::Int)),
            Err(Raise::Attribute(_)) => Ok(Data::None),
            other => other,
        }
    }

    fn fault(&self, error: &MontyException) -> Problem {
        let is_about = |name: &str| error.message().is_some_and(|said| said.ends_with(&format!("attribute '{name}'")));
        let message = match (error.exc_type(), &self.missing) {
            (ExcType::AttributeError, Some((name, message))) if is_about(name) => format!("AttributeError: {message}"),
            (ExcType::MemoryError, _) => format!("MemoryError: needed more than {MAX_MEMORY_BYTES} bytes of memory"),
            _ => error.summary(),
        };
        self.code.fault(error, &message)
    }
}
