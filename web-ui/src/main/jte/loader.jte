@param String script
<!DOCTYPE html>
<%-- The script writes the rest of the document. --%>
<noscript>Coppice's pages need JavaScript. To sign in, open the link that coppice ui prints.</noscript>
<script src="${script}"></script>
