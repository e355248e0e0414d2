@param Boolean wrongToken
<!DOCTYPE html>
<html lang="en">
<head><meta charset="utf-8"><title>Sign in · Coppice</title></head>
<body><p>@if(wrongToken)That link is out of date. @endif Run <code>coppice ui</code> and open the link that it prints.</p></body>
</html>
