// Made up for the purpose, so that practising shows nothing of any corpus.
const practice = {
  dialog: {
    name: "An invented example",
    walls: [],
    poses: [],
    labels: {},
    turns: [
      ["guide", "can you see the two lamps?"],
      ["visitor", "yes, on both sides of the table"],
      ["guide", "good, please switch on L1"],
    ].map(([speaker, text]) => ({
      speaker,
      tokens: text.split(" ").map((word) => [0, 0, word, word === "L1"]),
    })),
  },
  things: [
    { id: "L1", category: "lamp", x: -2, y: 3 },
    { id: "T1", category: "table", x: 0, y: 3 },
    { id: "L2", category: "lamp", x: 2, y: 3 },
  ],
  trial: {
    trial: "practice",
    turn: 2,
    token: 4,
    target: "L1",
    pose: [0, 0, 90],
    option_1: "the lamp on the left",
    option_2: "that one",
  },
};
