"""What each of a provider's errors means for the run."""

import re

from dspy.utils import exceptions as dspy_errors

from dev_splits.errors import Overrun, RunError, SkillratchetError
from harness.models.secrets import safe_message

# dspy knows OpenAI's code for an overflow, but not how vLLM, llama.cpp and others word it.
_OVERFLOW = re.compile(
    r"context.(length|size|window)|maximum model length|max_model_len|too many (input )?tokens"
    r"|(prompt|input) is too long|input token count.*exceeds|reduce the length",
    re.IGNORECASE,
)
_NO_CREDIT = re.compile(r"credit balance|insufficient (credit|balance|funds)", re.IGNORECASE)
_DSPY_ADVICE = re.compile(r"credential came from:|To fix:")  # for its programmers, not our users
_TOO_LARGE, _NOT_FOUND = 413, 404


class NoAccess(SkillratchetError):
    """The key is missing, wrong or out of quota."""


class Refused(RunError):
    """The provider will not take the request as it is written."""


class Transient(RunError):
    """The same request may well succeed later."""

    retry_after: float | None = None


class RateLimited(Transient):
    pass


class TimedOut(RunError):
    """No answer came, and the provider may have billed the call all the same."""


def fault(model: str, error: Exception) -> Exception:
    """Our own error for one of dspy's, with no key in its message."""
    said = safe_message(_DSPY_ADVICE.split(getattr(error, "message", None) or str(error))[0])
    status = getattr(error, "status", None)
    if isinstance(error, dspy_errors.LMAuthError | dspy_errors.LMNotConfiguredError):
        return NoAccess(
            f"{model} has no key that works: set the provider's environment variable. {said}"
        )
    if isinstance(error, dspy_errors.LMBillingError) or _NO_CREDIT.search(said):
        return NoAccess(f"{model} has no quota left: add credit, then run again. {said}")
    if isinstance(error, dspy_errors.LMRateLimitError):
        return _after(RateLimited(f"{model} is rate limited: {said}"), error)
    if (
        isinstance(error, dspy_errors.ContextWindowExceededError)
        or status == _TOO_LARGE
        or _OVERFLOW.search(said)
    ):
        return Overrun(f"the conversation outgrew the context of {model}: {said}")
    if isinstance(error, dspy_errors.LMUnsupportedModelError) or status == _NOT_FOUND:
        return SkillratchetError(f"{model} was not found: check --model and --api-base. {said}")
    if isinstance(error, dspy_errors.LMConfigurationError | ImportError):
        return SkillratchetError(f"{model} cannot be used as configured: {said}")
    if isinstance(error, dspy_errors.LMInvalidRequestError | dspy_errors.LMUnsupportedFeatureError):
        return Refused(f"{model} refused the request: {said}")
    if isinstance(error, dspy_errors.LMTimeoutError) or "timed out" in said:
        return TimedOut(f"{model} did not answer in time: {said}")
    if dspy_errors.is_retryable_lm_error(error):
        return _after(Transient(f"{model} could not be reached or failed: {said}"), error)
    return RunError(f"{model} failed: {said}")


def _after(transient: Transient, error: Exception) -> Transient:
    transient.retry_after = getattr(error, "retry_after", None)
    return transient
