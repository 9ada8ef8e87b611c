import { issueShape } from "./shapes.js";
import { addComment, addLabels, editComment, editThread, openThread, removeLabel } from "./threads.js";

/** What people do in the browser. None of it counts as a request. Anyone may label, as an issue template lets them. */
export function peopleOf(world) {
  return {
    openIssue({ title, body, by = "maintainer" }) {
      return issueShape(world, openThread(world, world.person(by), { title, body }));
    },
    /** Changes `title`, `body` or `state`, as the author unless `by` is given. */
    editIssue(number, { by, ...changes }) {
      const issue = world.issue(number);
      editThread(world, world.person(by ?? issue.author), issue, changes);
    },
    comment: (number, by, body) => addComment(world, world.person(by), world.issue(number), body),
    editComment(id, body, by) {
      const comment = world.comment(id);
      return editComment(world, world.person(by ?? comment.author), comment, body);
    },
    label: (number, by, name) => addLabels(world, world.person(by), world.issue(number), [name]),
    unlabel: (number, by, name) => removeLabel(world, world.person(by), world.issue(number), name),
    tokenFor: (login) => world.issueToken(world.person(login)),
  };
}
