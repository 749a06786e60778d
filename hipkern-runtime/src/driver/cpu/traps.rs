//! Ends a fiber that overflows its stack, goes beyond its dynamic shared memory or traps in a division.
//!
//! Any other signal goes to whoever had it before.

use std::cell::Cell;

use corosensei::trap::CoroutineTrapHandler;

use super::shared::{Extent, Overrun};
use crate::error::{FaultKind, Result};

/// What a fiber returns: nothing, unless a trap has ended it.
pub(super) type Ending = Option<Trap>;

#[derive(Clone, Copy)]
#[cfg_attr(not(all(target_os = "linux", target_arch = "x86_64")), allow(dead_code, reason = "only signals make these"))]
pub(super) enum Trap {
    StackOverflow,
    /// One that the compiler did not check, as of vectors.
    Division,
    Overrun(Overrun),
}

impl From<Trap> for FaultKind {
    fn from(trap: Trap) -> Self {
        match trap {
            Trap::StackOverflow => Self::StackOverflow,
            Trap::Division => Self::DivisionByZero,
            Trap::Overrun(Overrun { offset, bytes }) => Self::DynamicSharedOverrun { offset, bytes },
        }
    }
}

thread_local! {
    /// The fiber that this thread resumed last. It is running if the stack pointer is in it.
    static FIBER: Cell<Option<CoroutineTrapHandler<Ending>>> = const { Cell::new(None) };
    static SHARED: Cell<Option<Extent>> = const { Cell::new(None) };
}

/// Makes the traps of the calling thread's fibers end only those, while it lives.
pub(super) struct Traps(());

impl Traps {
    pub fn new(shared: Option<Extent>) -> Result<Self> {
        #[cfg(all(target_os = "linux", target_arch = "x86_64"))]
        signals::prepare_thread()?;
        SHARED.set(shared);
        Ok(Self(()))
    }

    /// For just ahead of resuming `fiber`.
    #[inline]
    pub fn watch(&self, fiber: CoroutineTrapHandler<Ending>) {
        FIBER.set(Some(fiber));
    }
}

impl Drop for Traps {
    fn drop(&mut self) {
        FIBER.set(None);
    }
}

#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod signals {
    use std::cell::OnceCell;
    use std::ffi::{c_int, c_void};
    use std::ptr::{null, null_mut};
    use std::sync::atomic::{AtomicBool, AtomicPtr, Ordering};

    use super::{FIBER, SHARED, Trap};
    use crate::driver::cpu::pages::Pages;
    use crate::error::{Result, error};

    const SIGNALS: [c_int; 2] = [libc::SIGSEGV, libc::SIGFPE];

    /// What each did before. These are not in the runtime, because a forked child keeps the handlers.
    static PREVIOUS: [AtomicPtr<libc::sigaction>; 2] = [const { AtomicPtr::new(null_mut()) }; 2];
    static IS_INSTALLED: AtomicBool = AtomicBool::new(false);

    /// Where the handler runs, since the fiber's stack may be full.
    struct SignalStack(Pages);

    impl SignalStack {
        const BYTES: usize = 128 << 10;

        fn set(&self, ss_flags: c_int) {
            let ss_sp = (self.0.range().end - Self::BYTES) as *mut c_void;
            // SAFETY: the memory is its own, and the drop disables it before it goes.
            unsafe { libc::sigaltstack(&libc::stack_t { ss_sp, ss_flags, ss_size: Self::BYTES }, null_mut()) };
        }
    }

    impl Drop for SignalStack {
        fn drop(&mut self) {
            self.set(libc::SS_DISABLE);
        }
    }

    /// The calling thread must be one of hipkern's own.
    pub fn prepare_thread() -> Result<()> {
        thread_local!(static STACK: OnceCell<SignalStack> = const { OnceCell::new() });
        if STACK.with(|stack| stack.get().is_some()) {
            return Ok(());
        }
        let pages = Pages::ending_in(SignalStack::BYTES, 2 * SignalStack::BYTES).map_err(|why| {
            error!(OutOfMemory, "no memory for a thread that runs kernels: {why}; use fewer streams").with_source(why)
        })?;
        STACK.with(|stack| stack.get_or_init(|| SignalStack(pages)).set(0));
        // SAFETY: all zeros are an empty set, and the calls only change this thread's mask.
        unsafe {
            let mut set = std::mem::zeroed();
            SIGNALS.iter().for_each(|signal| _ = libc::sigaddset(&mut set, *signal));
            libc::pthread_sigmask(libc::SIG_UNBLOCK, &set, null_mut());
        }
        if !IS_INSTALLED.load(Ordering::Acquire) {
            install();
            IS_INSTALLED.store(true, Ordering::Release);
        }
        Ok(())
    }

    /// Several threads may do this at once.
    fn install() {
        let handler = on_signal as *const () as usize;
        for (signal, previous) in SIGNALS.into_iter().zip(&PREVIOUS) {
            // SAFETY: all zeros are a valid action, and the handler has the type that `SA_SIGINFO` asks for.
            unsafe {
                let mut action: libc::sigaction = std::mem::zeroed();
                libc::sigaction(signal, null(), &mut action);
                if action.sa_sigaction != handler {
                    previous.store(Box::into_raw(Box::new(action)), Ordering::Release);
                    action.sa_sigaction = handler;
                    action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK | action.sa_flags & libc::SA_NODEFER;
                    libc::sigaction(signal, &action, null_mut());
                }
            }
        }
    }

    /// # Safety
    ///
    /// Only the system may call it, or a later handler with what that was given.
    unsafe extern "C" fn on_signal(signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
        // SAFETY: the caller's duty.
        unsafe {
            if end_fiber(signal, &*info, &mut (*context.cast::<libc::ucontext_t>()).uc_mcontext.gregs).is_none() {
                pass_on(signal, info, context);
            }
        }
    }

    /// Makes the running fiber return its fault, if the signal is one of those that this module is for.
    fn end_fiber(signal: c_int, info: &libc::siginfo_t, registers: &mut [libc::greg_t]) -> Option<()> {
        let stack_pointer = registers[libc::REG_RSP as usize] as usize;
        let fiber =
            FIBER.get().filter(|fiber| was_raised_by_processor(info) && fiber.stack_ptr_in_bounds(stack_pointer))?;
        // SAFETY: both signals have an address when the processor raises them.
        let address = unsafe { info.si_addr() } as usize;
        const INTEGER_DIVISION: c_int = 1;
        let trap = match signal {
            libc::SIGFPE => (info.si_code == INTEGER_DIVISION).then_some(Trap::Division)?,
            _ if fiber.stack_ptr_in_bounds(address) => Trap::StackOverflow,
            _ => Trap::Overrun(SHARED.get()?.overrun_at(address)?),
        };
        // SAFETY: the stack pointer is in the fiber, whose frames need no drop, and the registers are set below.
        // It holds no lock: whatever takes one makes sure of enough stack first.
        let new = unsafe { fiber.setup_trap_handler(move || Some(trap)) };
        let names = [libc::REG_RIP, libc::REG_RSP, libc::REG_RBP, libc::REG_RDI, libc::REG_RSI];
        for (name, value) in names.into_iter().zip([new.rip, new.rsp, new.rbp, new.rdi, new.rsi]) {
            registers[name as usize] = value as libc::greg_t;
        }
        Some(())
    }

    /// As against sent by `kill` and its like.
    fn was_raised_by_processor(info: &libc::siginfo_t) -> bool {
        info.si_code > 0
    }

    /// # Safety
    ///
    /// As for [`on_signal`].
    unsafe fn pass_on(signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
        let previous = PREVIOUS[usize::from(signal == SIGNALS[1])].load(Ordering::Acquire);
        // SAFETY: the action was stored before this handler was installed, and is never freed. Its flags give its type.
        unsafe {
            let action = *previous;
            let is_default = matches!(action.sa_sigaction, libc::SIG_DFL | libc::SIG_IGN);
            let comes_again = was_raised_by_processor(&*info);
            if action.sa_sigaction == libc::SIG_IGN && !comes_again {
                return;
            }
            if is_default || action.sa_flags & libc::SA_RESETHAND != 0 {
                libc::signal(signal, libc::SIG_DFL);
            }
            if is_default {
                if !comes_again {
                    libc::raise(signal);
                }
            } else if action.sa_flags & libc::SA_SIGINFO != 0 {
                type Handler = unsafe extern "C" fn(c_int, *mut libc::siginfo_t, *mut c_void);
                std::mem::transmute::<usize, Handler>(action.sa_sigaction)(signal, info, context);
            } else {
                std::mem::transmute::<usize, unsafe extern "C" fn(c_int)>(action.sa_sigaction)(signal);
            }
        }
    }
}
