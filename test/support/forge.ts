import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo, ListenOptions } from "node:net";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { type TestRepository, writeFiles } from "./git-repository";
import { scratchFolder } from "./scratch";

/** The one host that gh speaks to without TLS. Its requests go to the stand-in as a proxy. */
const HOST = "github.localhost";
const TOKEN = "dummy";
const REPOSITORY = {
  id: "R1",
  name: "shop",
  owner: { login: "someone" },
  viewerPermission: "WRITE",
  defaultBranchRef: { name: "main" },
  pullRequests: { nodes: [] },
};

/** Gives the repository a bare remote, and a stand-in for GitHub's API on loopback. */
export async function startForge(repo: TestRepository) {
  const dir = scratchFolder();
  const bare = join(dir, "shop.git");
  repo.git("init", "-q", "--bare", bare);
  repo.git("remote", "add", "origin", `http://${HOST}/someone/shop.git`);
  repo.git("remote", "set-url", "--push", "origin", bare);
  repo.git("push", "-q", "-u", "origin", "main");
  repo.git("push", "-q", "origin", "main:develop");

  const pulls: Record<string, string>[] = [];
  const api: RequestListener = async (request, response) => {
    const answer = (status: number, body: object) =>
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
    if (request.headers.authorization !== `token ${TOKEN}`) {
      return answer(401, { message: "Bad credentials" });
    }
    if (!request.url!.endsWith("/graphql")) return answer(404, { message: "Not Found" });
    const { query, variables } = (await json(request)) as any;
    if (!query.includes("createPullRequest")) {
      return answer(200, { data: { repository: REPOSITORY } });
    }
    const url = `http://${HOST}/someone/shop/pull/${pulls.push(variables.input)}`;
    return answer(200, { data: { createPullRequest: { pullRequest: { id: "P1", url } } } });
  };
  async function serve(place: ListenOptions) {
    const server = createServer(api);
    await once(server.listen(place), "listening");
    onTestFinished(() => server.close().closeAllConnections());
    return server;
  }
  const server = await serve({ host: "127.0.0.1", port: 0 });

  const proxy = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const environment = {
    GH_HOST: HOST,
    GH_TOKEN: TOKEN,
    GH_CONFIG_DIR: dir,
    GH_NO_UPDATE_NOTIFIER: "1",
    HTTP_PROXY: proxy,
    HTTPS_PROXY: proxy,
  };
  /** The subject of each of the remote's branches. */
  const branches = (): Record<string, string> => {
    const refs = repo.git("-C", bare, "for-each-ref", "--format=%(refname:short)\t%(subject)");
    return Object.fromEntries(refs.split("\n").map((line) => line.split("\t")));
  };
  /** For a caller whose variables are fixed already, as the editor's are. */
  async function logInAt(home: string) {
    const path = join(dir, "socket");
    await serve({ path });
    writeFiles(join(home, ".config/gh"), {
      "config.yml": `http_unix_socket: ${path}\n`,
      "hosts.yml": `${HOST}:\n  user: someone\n  oauth_token: ${TOKEN}\n`,
    });
  }
  return { environment, logInAt, pulls, branches };
}
