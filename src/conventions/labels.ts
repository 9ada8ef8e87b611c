const anyOf = (...phrases: string[]): RegExp => new RegExp(`\\b(${phrases.join("|")})\\b`);

/** Where an issue stands, who should take it, or how urgent it is. None of that describes a change. */
const STANDING = anyOf(
  "(un)?triaged?|status|state|stage|lifecycle|resolution|needs?|requires?|required|needed|wanted|welcome|waiting|awaiting",
  "pending|blocked|blocker|blocking|hold|wip|progress|ready|todo|to do|doing|done|backlog|planned|roadmap|icebox|next",
  "(un)?confirmed|accepted|approved|verified|rejected|declined|fixed|resolved|closed|completed|(un)?assigned|claimed",
  "repro\\w*|investigat\\w+|duplicate|invalid|won ?t ?(fix|do)|stale|inactive|pinned|keep|frozen|locked|spam|workaround",
  "question|discussion|support request|feedback|proposal|rfc|idea|epic|sprint|review\\w*|upstream|has pr|more info",
  "first (issue|timers?|bug)|beginners?|starter|easy|up for grabs|hacktoberfest|bounty|difficulty|effort|size|points?",
  "priority|prio|severity|urgent|critical|p\\d|^[sep] \\w+( \\w+)*$|^new$",
);
/** What bots and workflows commonly act on. */
const TRIGGER = anyOf(
  "auto(?!complet)\\w*|merge\\w*|ship ?it|lgtm|(pre)?releas\\w+|publish\\w*|deploy|preview|canary|backport\\w*|cherry ?pick\\w*",
  "semver|bump|major|minor|patch|skip|ignore|no|not|run|trigger|force|rebase|(ok|safe) to|full ci|^ci .+|cla|dco",
  "bot|agent|ai|claude|codex|copilot|devin|jules|sweep|dev genius",
);

/** The labels of an issue that its pull request takes. `setting` lists the only ones that it may. */
export function labelsToCopy(labels: string[], setting?: string[]): string[] {
  return labels.filter((label) => {
    const name = label.normalize("NFKC").trim().toLowerCase();
    if (name.startsWith("dg:")) return false;
    if (setting) return setting.some((listed) => listed.toLowerCase() === label.toLowerCase());
    const words = name.replace(/[^\p{L}\p{N}]+/gu, " ").trim();
    return !STANDING.test(words) && !TRIGGER.test(words);
  });
}
