/** What the seats of a review are asked to do. */
export const REVIEW_TASKS = {
  analyse:
    "Examine the change on your own. Your peer is doing the same, and neither of you sees the other's findings until both are in. Read the changed files whole, and their callers. Record each real fault with finding_add: what goes wrong, and for which input. Finding nothing is a valid result, so do not pad the list. In your analysis, say briefly what you examined and what you could not.",
  exchange:
    "Try to refute each of your peer's findings: read the code, and look for the guard, the caller or the test that makes it harmless. Agree only if you could not, and lower the severity if it is overstated. Where you both found the same fault, agree with your peer's and withdraw your own, unless your peer has withdrawn theirs. If a review has asked for a change to the list, make it with finding_add, finding_withdraw or finding_judge, or object with item_respond.",
  firstReview:
    "You are approving the list, not the code. Does it state your position on each finding, with the right severity? Is anything listed twice, or missing? A finding of yours that your peer disputes is no reason to refuse: it stays listed as disputed. An empty list is valid.",
};
