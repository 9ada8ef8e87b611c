for (const [name, value] of Object.entries(process.env))
  if (name.startsWith("INPUT_")) console.log(`${name.slice("INPUT_".length).toLowerCase()}: ${value}`);
