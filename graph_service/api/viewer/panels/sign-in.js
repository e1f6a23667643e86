// Entering and dropping a token. Each loads the page again, so that nothing read with another token stays.

import { html, useState } from "../vendor/preact.js";
import { graphql, keepToken, keptToken } from "../api.js";
import { state } from "../state.js";
import { Problem, takeFocus } from "./parts.js";

export function SignIn() {
  const [error, setError] = useState(keptToken() && "Your token has been revoked or has expired.");
  const submit = async (event) => {
    event.preventDefault();
    const form = new FormData(event.target);
    const token = form.get("token").trim();
    try {
      if (!/^gg_[\w-]+$/.test(token)) throw new Error("That is not a token. One begins with gg_.");
      const { caller } = await graphql("{ caller { worlds } }", {}, token);
      keepToken(token, form.has("lasting"));
      if (caller.worlds && (state.page !== "world" || !caller.worlds.includes(state.world))) location.replace(location.pathname);
      else location.reload();
    } catch (failure) {
      setError(failure.message);
    }
  };
  return html`
    <form class="sign-in stacked" aria-label="Sign in" onSubmit=${submit}>
      <h1><img src="viewer/icon.svg" alt="" />Groundgraph</h1>
      <label>Token<input name="token" type="password" autocomplete="current-password" ref=${takeFocus} required /></label>
      <p class="hint">Whoever runs this service makes one with <code>groundgraph tokens create NAME</code>.</p>
      <label class="inline"><input type="checkbox" name="lasting" />Stay signed in on this device</label>
      <${Problem} message=${error} />
      <button class="primary">Sign in</button>
      ${keptToken() && html`<button type="button" class="plain" onClick=${signOut}>Forget the old token</button>`}
    </form>`;
}

export const SignOut = () => keptToken() && html`<button class="plain" onClick=${signOut}>Sign out</button>`;

function signOut() {
  keepToken(null);
  location.reload();
}
