import { group } from "./declare.ts";

const moments = () => import("./numeric/moments.ts");
const ranks = () => import("./numeric/ranks.ts");
const special = () => import("./numeric/special.ts");
const summaries = () => import("./numeric/summaries.ts");

const data = { type: "list", about: "At least one int, float or dec" };
const sample = { type: "list", about: "At least two ints, floats or decs" };
const anyData = { type: "list", about: "Ints, floats or decs" };
const pairs = { xs: sample, ys: { type: "list", about: "One number for each of `xs`" } };
const weights = { type: "list?", about: "How much each item counts", default: "all count the same" };
const distribution = {
  mean: { type: "num", about: "The centre of the distribution", default: "`0`" },
  sd: { type: "num", about: "Its standard deviation, above 0", default: "`1`" },
};

export const STATS = group({ group: "Statistics", pure: true }, [
  {
    name: "stats.mean",
    parameters: { data },
    result: "float",
    summary: "Gives the average of a list of numbers, correctly rounded.",
    exactResult: true,
    load: async () => (await moments()).mean,
  },
  {
    name: "stats.fmean",
    parameters: { data, weights },
    result: "float",
    summary: "Gives the average of a list of numbers, with weights if you have them.",
    exactResult: true,
    load: async () => (await moments()).fmean,
  },
  {
    name: "stats.geometric_mean",
    parameters: { data },
    result: "float",
    summary: "Gives the average of factors, such as rates of growth.",
    exactResult: true,
    load: async () => (await moments()).geometricMean,
  },
  {
    name: "stats.harmonic_mean",
    parameters: { data, weights },
    result: "float",
    summary: "Gives the average of rates, such as speeds over equal distances.",
    exactResult: true,
    load: async () => (await moments()).harmonicMean,
  },
  {
    name: "stats.median",
    parameters: { data },
    result: "num",
    summary: "Gives the middle value, or the average of the two in the middle.",
    load: async () => (await ranks()).median,
  },
  {
    name: "stats.median_low",
    parameters: { data },
    result: "num | dec",
    summary: "Gives the middle item, or the lesser of the two in the middle.",
    load: async () => (await ranks()).medianLow,
  },
  {
    name: "stats.median_high",
    parameters: { data },
    result: "num | dec",
    summary: "Gives the middle item, or the greater of the two in the middle.",
    load: async () => (await ranks()).medianHigh,
  },
  {
    name: "stats.mode",
    parameters: { data: { type: "list", about: "At least one value, of any kind" } },
    result: "any",
    summary: "Gives the most common item.",
    load: async () => (await summaries()).mode,
  },
  {
    name: "stats.multimode",
    parameters: { data: { type: "list", about: "Values of any kind" } },
    result: "list",
    summary: "Lists the items that are tied for most common.",
    load: async () => (await summaries()).multimode,
  },
  {
    name: "stats.variance",
    parameters: { data: sample },
    result: "float",
    summary: "Gives the variance of a sample.",
    exactResult: true,
    load: async () => (await moments()).variance,
  },
  {
    name: "stats.pvariance",
    parameters: { data },
    result: "float",
    summary: "Gives the variance of a whole population.",
    exactResult: true,
    load: async () => (await moments()).pvariance,
  },
  {
    name: "stats.stdev",
    parameters: { data: sample },
    result: "float",
    summary: "Gives the standard deviation of a sample.",
    exactResult: true,
    load: async () => (await moments()).stdev,
  },
  {
    name: "stats.pstdev",
    parameters: { data },
    result: "float",
    summary: "Gives the standard deviation of a whole population.",
    exactResult: true,
    load: async () => (await moments()).pstdev,
  },
  {
    name: "stats.quantiles",
    parameters: {
      data,
      n: { type: "int", about: "How many parts: 4 for quartiles, 10 for deciles", default: "`4`" },
      method: {
        type: '"exclusive" | "inclusive"',
        about: "Whether the data is a sample, or has the true least and greatest values",
        default: '`"exclusive"`',
      },
    },
    result: "list<float>",
    summary: "Gives the points that cut data into equally likely parts.",
    load: async () => (await ranks()).quantiles,
  },
  {
    name: "stats.percentile",
    parameters: { data, p: { type: "num | list", about: "From 0 to 100, or a list of such" } },
    result: "any",
    summary: "Gives the value below which a percentage of the data lies.",
    load: async () => (await ranks()).percentile,
  },
  {
    name: "stats.describe",
    parameters: { data: anyData },
    result: "map",
    summary: "Gives the count, sum, mean, spread and quartiles of data at once.",
    load: async () => (await summaries()).describe,
  },
  {
    name: "stats.histogram",
    parameters: {
      data: anyData,
      bins: {
        type: "int | list",
        about: "How many bins of equal width, or their edges in ascending order",
        default: "`10`",
      },
    },
    result: "map",
    summary: "Counts how many numbers fall into each of some ranges.",
    load: async () => (await summaries()).histogram,
  },
  {
    name: "stats.covariance",
    parameters: pairs,
    result: "float",
    summary: "Measures how two samples vary together.",
    exactResult: true,
    load: async () => (await moments()).covariance,
  },
  {
    name: "stats.correlation",
    parameters: {
      ...pairs,
      method: { type: '"linear" | "ranked"', about: "Pearson's coefficient, or Spearman's", default: '`"linear"`' },
    },
    result: "float",
    summary: "Measures from -1 to 1 how closely two lists follow each other.",
    exactResult: true,
    load: async () => (await moments()).correlation,
  },
  {
    name: "stats.linear_regression",
    parameters: {
      ...pairs,
      proportional: { type: "bool", about: "Makes the line pass through the origin", default: "`false`" },
    },
    result: "map",
    summary: "Gives the slope and intercept of the line that fits points best.",
    load: async () => (await moments()).linearRegression,
  },
  {
    name: "stats.zscore",
    parameters: { data: anyData },
    result: "list<float>",
    summary: "Gives how many standard deviations each number is from the mean.",
    load: async () => (await moments()).zscore,
  },
  {
    name: "stats.normalize",
    parameters: { data: anyData },
    result: "list<float>",
    summary: "Rescales numbers so that the least is 0 and the greatest 1.",
    load: async () => (await summaries()).normalize,
  },
  {
    name: "stats.rank",
    parameters: { data: anyData },
    result: "list<float>",
    summary: "Gives each number's place in ascending order, from 1.",
    load: async () => (await ranks()).rank,
  },
  {
    name: "stats.normal_pdf",
    parameters: { x: { type: "num", about: "Where the density is taken" }, ...distribution },
    result: "float",
    summary: "Gives the height of the bell curve at a value.",
    exactResult: true,
    load: async () => (await special()).normalPdf,
  },
  {
    name: "stats.normal_cdf",
    parameters: { x: { type: "num", about: "The upper limit" }, ...distribution },
    result: "float",
    summary: "Gives the chance that a normally distributed value is at most a number.",
    exactResult: true,
    load: async () => (await special()).normalCdf,
  },
  {
    name: "stats.normal_inv",
    parameters: { p: { type: "num", about: "A chance above 0 and below 1" }, ...distribution },
    result: "float",
    summary: "Gives the value that a normally distributed one stays below with a given chance.",
    exactResult: true,
    load: async () => (await special()).normalInv,
  },
]);
