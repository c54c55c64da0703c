//! What all scripts of one HUD share.

use std::cell::RefCell;
use std::rc::Rc;

use super::watchdog::Watchdog;
use crate::error::Result;
use crate::options::Options;
use crate::store::Value;
use crate::ui::Ui;
use crate::watch::Watcher;

type HostCall = dyn Fn(&[Value]) -> Result<Vec<Value>>;

/// A function of the host program, which scripts call as `host.NAME`.
#[derive(Clone)]
pub(crate) struct HostFunction {
    pub name: String,
    pub call: Rc<HostCall>,
}

pub(crate) struct Environment {
    pub ui: Rc<RefCell<Ui>>,
    pub options: Options,
    pub watchdog: Watchdog,
    pub watcher: Watcher,
    pub host_functions: RefCell<Vec<HostFunction>>,
}
