declare module '*.css' {
  /** The bundler supplies the file's text. */
  const text: string;
  export default text;
}
