// The stand-alone viewer's HTML. It is a file of its own in the package, loaded on request.
declare const page: string;
export default page;
