// Runs in a browser after npm adaptivecards. It draws a card at a desktop's and
// a phone's width, and returns all that is wrong with it.
function draw(json) {
  const problems = [];
  const row = document.body.appendChild(document.createElement("div"));
  row.style = "display:flex; gap:12px; align-items:start; margin-bottom:12px";
  for (const width of [760, 340]) {
    const card = new AdaptiveCards.AdaptiveCard();
    card.hostConfig = new AdaptiveCards.HostConfig({
      fontTypes: { default: { fontFamily: "sans-serif" }, monospace: { fontFamily: "monospace" } },
      actions: { maxActions: 6, actionsOrientation: "horizontal", actionAlignment: "left", buttonSpacing: 8 },
      containerStyles: { emphasis: { backgroundColor: "#f0f0f0" } },
    });
    const context = new AdaptiveCards.SerializationContext(AdaptiveCards.Versions.v1_5);
    card.parse(json, context);
    for (let at = 0; at < context.eventCount; at++) problems.push(context.getEventAt(at).message);
    problems.push(...card.validateProperties().validationEvents.map((event) => event.message));

    const frame = row.appendChild(document.createElement("div"));
    frame.style = `width:${width}px; flex:none; border:1px solid #ccc; overflow-wrap:anywhere`; // as in the Agents Playground
    frame.append(card.render());
    if (frame.querySelector("img, script, iframe")) problems.push("it loads something");
    if (frame.querySelector("a[href]:not([href^=http]):not([href='#'])")) problems.push("it links to a program");
    // A reader who cannot see the end of an argument would confirm it blindly.
    const edge = frame.getBoundingClientRect().right;
    for (const run of frame.querySelectorAll(".ac-richTextBlock > *")) {
      if (run.getBoundingClientRect().right > edge + 1) problems.push(`at ${width} px, this is cut off: ${run.innerText.slice(0, 40)}`);
    }
  }
  return problems;
}
