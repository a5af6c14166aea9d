//! Closing a row.

use super::Closing;
use super::plan::{Plan, command, refusal};
use crate::error::{ErrorKind, Result};
use crate::sheet::doubt::Cause;
use crate::sheet::id::Id;
use crate::syntax::escape::escape;

pub fn close(plan: &mut Plan<'_>, id: &Id, closing: &Closing) -> Result<()> {
    let child = plan.row_despite(id, &[Cause::UnknownStatus])?;
    let (state, result) = (closing.outcome.state(), closing.result.required("result")?);
    if child.state() != state || child.result().as_deref() != Some(result) {
        if child.status().is_closed() && !closing.amend {
            let error =
                refusal(ErrorKind::Refused, child, format!("{id} is already closed as {}", child.state()));
            return Err(error
                .hint(format!("to replace its outcome, run `{}`", command("close", id, "RESULT --amend"))));
        }
        let mut record = child.record();
        record.set_standing(child.standing().moved_to(state), &escape(result));
        plan.put(child, record);
    }
    plan.warn_of_open_descendants(child);
    Ok(())
}
