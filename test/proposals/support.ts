import { expect } from "vitest";

/** The error that a call rejects with. */
export const failure = (call) =>
  call.then(
    (value) => expect.unreachable(`It succeeded with ${JSON.stringify(value)}`),
    (error) => error,
  );

/** A project whose `reports` are under review, as its owner and as an agent see it. */
export async function reviewed(server, files = {}) {
  const owner = await server.project({ "reports/q1.md": "one\ntwo\nthree\n", ...files });
  await owner.amendContract({ review: ["reports"] });
  const user = await server.agent(owner, "analyst");
  const agent = user.sdk.project(owner.name);
  /** Sends a change that must come to wait, and gives its proposal's id. */
  const propose = async (changes, rest = {}, options = {}) => {
    const { seq: base } = await owner.state();
    const error = await failure(agent.commit({ message: "Draft", base, files: changes, ...rest }, options));
    expect(error).toMatchObject({ code: "proposed", status: 202 });
    return error.proposal;
  };
  return { owner, agent, user, propose };
}

/** A new member, and the project as that person sees it. */
export async function member(server, project, name, role = "write") {
  const { token } = await project.addMember(`${name}-${project.name}`, role);
  return server.user(token).sdk.project(project.name);
}
