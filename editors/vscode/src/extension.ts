// Starts `seqwatch lsp`, and shows the replay page when that asks for it.

import { existsSync } from "node:fs";
import { commands, type ExtensionContext, Uri, window, workspace } from "vscode";
import { LanguageClient, type LanguageClientOptions } from "vscode-languageclient/node";

import { ReplayPanel } from "./replay";

// By the files' names, since the ids of their languages depend on which other extensions there are.
const SPECS = "**/*.{puml,plantuml,pu,wsd,iuml,mmd,mermaid,ocl,md,markdown,mdx,adoc,asciidoc,rst,java}";

let client: LanguageClient | undefined;

function command(context: ExtensionContext): string {
  const own = context.asAbsolutePath(process.platform === "win32" ? "bin/seqwatch.exe" : "bin/seqwatch");
  return workspace.getConfiguration("seqwatch").get<string>("path", "") || (existsSync(own) ? own : "seqwatch");
}

function options(panel: ReplayPanel): LanguageClientOptions {
  return {
    documentSelector: [{ scheme: "file", pattern: SPECS }],
    middleware: {
      // From the palette the command comes without a file, and means the project of the one in front.
      executeCommand: (name, given: unknown[], next): unknown => {
        const file = window.activeTextEditor?.document.uri.toString();
        return next(name, given.length > 0 || file === undefined ? given : [file]);
      },
      window: {
        // A browser could not open the file if the project is on another machine.
        showDocument: async ({ uri }) => {
          await panel.show(Uri.parse(uri));
          return { success: true };
        },
      },
    },
  };
}

export async function activate(context: ExtensionContext): Promise<void> {
  const [panel, outputChannel] = [new ReplayPanel(), window.createOutputChannel("seqwatch", { log: true })];
  const restart = async (): Promise<void> => {
    await deactivate();
    const server = { command: command(context), args: ["lsp"] };
    client = new LanguageClient("seqwatch", "seqwatch", server, { ...options(panel), outputChannel });
    await client.start();
  };
  context.subscriptions.push(
    panel,
    outputChannel,
    commands.registerCommand("seqwatch.restart", restart),
    workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("seqwatch.path") && restart()),
  );
  // The client has shown why it could not start. The extension stays, so that a mended setting takes effect.
  await restart().catch(() => undefined);
}

export async function deactivate(): Promise<void> {
  if (client?.isRunning()) await client.stop();
}
