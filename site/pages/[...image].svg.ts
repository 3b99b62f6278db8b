// A page's Markdown copy names its images as the source does, so each is also served from where it lies in content/.

import type { APIRoute } from "astro";

const images = import.meta.glob<string>("../../content/**/*.svg", { query: "?raw", import: "default", eager: true });

export const getStaticPaths = () =>
  Object.entries(images).map(([path, svg]) => ({
    params: { image: path.slice("../../content/".length, -".svg".length) },
    props: { svg },
  }));

export const GET: APIRoute<{ svg: string }> = ({ props }) => new Response(props.svg);
