// One task, opened: its rollouts, and how each library came by its score.

const tag = (word) => element(`span.tag.${word}`, word);
const quiet = (text) => text && element("span.quiet", ` ${text}`);
const paragraphs = (texts) => texts.map((text) => element("p", text));

function scoreTag(score, prefix = "") {
  if (score === null) return element("span.tag", `${prefix}no score`);
  if (score === 1) return element("span.tag.right", `${prefix}✓`);
  if (score === 0) return element("span.tag.wrong", `${prefix}✗`);
  return element("span.tag.partial", prefix + Math.floor(100 * score));
}

/** A list of terms, less those with nothing to show. */
function terms(entries) {
  const shown = Object.entries(entries).filter(([, content]) => [content].flat(Infinity).some(Boolean));
  return element("dl.story", shown.map(([term, content]) => [element("dt", term), element("dd", content)]));
}

/** Rollouts that delivered the same thing, for the same score, are shown once. */
function rolloutViews(rollouts) {
  const alike = Map.groupBy(Object.entries(rollouts), ([, { artifact, score }]) => `${score} ${artifact}`);
  return [...alike.values()].map((group) => {
    const [, { artifact, score }] = group[0];
    const names = group.map(([label, { system }]) => (system ? `${label} (${system})` : label));
    return element("p", scoreTag(score), " ", artifact.replace(/^==> answer\.txt\n/, ""), quiet(names.join(", ")));
  });
}

function claimView({ name, values }) {
  const camps = Map.groupBy(Object.keys(values), (label) => values[label]);
  return [
    element("p", element("b", name), quiet(camps.size > 1 ? "disputed" : "consensus")),
    [...camps].map(([value, labels]) => element("p", value ?? element("i", "omitted"), quiet(labels.join(", ")))),
  ];
}

/** Findings that differ only in their rollout are shown once. */
function findingViews(findings) {
  const alike = Map.groupBy(findings, (finding) => JSON.stringify({ ...finding, rollout: null }));
  return [...alike.values()].map((group) => {
    const { skill, claim, verdict, evidence, fix, value } = group[0];
    const rollouts = group.map((finding) => finding.rollout).join(", ");
    return element(
      "p",
      element("b", `${skill} `),
      verdict && tag(verdict),
      ` ${rollouts}${claim === "answer" ? "" : ` on ${claim}`}`,
      quiet(evidence),
      value !== null && ` Value: ${value}`,
      fix !== null && ` Fix: ${fix}`,
    );
  });
}

function verdictView(role, verdict) {
  const quotes = verdict.evidence.map(({ source, quote, found }) =>
    element("blockquote", quote, quiet(found ? `(${source})` : `(not found in ${source})`)),
  );
  return [
    element("p", element("b", `${verdict.id} ${verdict.claim} `), tag(verdict.outcome), quiet(verdict.supported ? role : `${role}, with no evidence found`)),
    paragraphs([
      verdict.suspicion && `Suspicion: ${verdict.suspicion}`,
      `Check: ${verdict.check}`,
      verdict.value !== null && `Value: ${verdict.value}`,
      verdict.contradicted.length > 0 && `Contradicts: ${verdict.contradicted.join(", ")}`,
    ].filter(Boolean)),
    quotes,
  ];
}

function resultView(result) {
  if (!result) return element("p.quiet", "This run ended in an error, so it has no score.");
  const { record, feedback, revised } = result;
  if (!record) return terms({ Score: scoreTag(result.score), Feedback: feedback });
  const calls = record.stages.flatMap(({ role, calls }) =>
    calls.map((call) => element("p", element("code", `${call.tool} ${call.arguments}`), quiet(`${role} ${call.id}`))),
  );
  return terms({
    Delivered: [record.base ?? "no rollout", revised && ", revised", " ", scoreTag(result.score), quiet(record.adjudication?.reason)],
    Claims: record.claims.map(claimView),
    Checks: findingViews(record.findings),
    "Failed checks": paragraphs(Object.entries(record.check_errors).map(([skill, error]) => `${skill}: ${error}`)),
    Verdicts: record.stages.map(({ role, verdicts }) => verdicts.map((verdict) => verdictView(role, verdict))),
    "Tool calls": calls,
    Bouts: paragraphs(record.bouts.map(({ first, second, scores }) => `${first} against ${second}: ${scores.map((s) => s.toFixed(2)).join(" to ")}`)),
    Plan: paragraphs(record.plan),
    Unresolved: paragraphs(record.unresolved),
    Revision: revised && element("pre.prose", revised),
    Notes: paragraphs(record.notes),
  });
}

/** A button for each library, and the record of the one that is pressed. */
function armViews(arms, results) {
  const shown = element("div");
  const buttons = arms.map((arm, place) => {
    const button = element("button", `With ${arm} `, scoreTag(results[place]?.score ?? null));
    button.addEventListener("click", () => {
      for (const other of buttons) other.setAttribute("aria-pressed", other === button);
      shown.replaceChildren(resultView(results[place]));
    });
    return button;
  });
  buttons.at(-1).click();
  return [element("div.tabs", buttons), shown];
}

function taskView(task, arms, details) {
  return element(
    "div",
    terms({
      Task: task.text && element("pre.prose", task.text),
      Reference: task.reference,
      Rollouts: details && rolloutViews(details.rollouts),
    }),
    details
      ? armViews(arms, details.results)
      : element("p.quiet", task.heldOut ? "Its records are left out of this file. They are in DIR/records." : "A dev task. Records are kept for held-out tasks only."),
  );
}
