// The tab that holds the replay page.

import { type Disposable, type Uri, ViewColumn, type WebviewPanel, window, workspace } from "vscode";

export class ReplayPanel implements Disposable {
  #panel: WebviewPanel | undefined;

  /** The page is one file with its run in it, so it is given no access to any other. */
  async show(page: Uri): Promise<void> {
    const html = new TextDecoder().decode(await workspace.fs.readFile(page));
    if (this.#panel === undefined) {
      const options = { enableScripts: true, enableFindWidget: true, localResourceRoots: [], retainContextWhenHidden: true };
      this.#panel = window.createWebviewPanel("seqwatch.replay", "seqwatch replay", ViewColumn.Active, options);
      this.#panel.onDidDispose(() => (this.#panel = undefined));
    }
    this.#panel.webview.html = html;
    this.#panel.reveal();
  }

  dispose(): void {
    this.#panel?.dispose();
  }
}
