@param String text
<%-- Messages mark commands with backticks. --%>
!{String[] pieces = text.split(String.valueOf((char) 96), -1);}
<span class="sentence">@if(pieces.length % 2 == 0)${text}@else@for(int at = 0; at < pieces.length; at++)@if(at % 2 == 0)${pieces[at]}@else<code>${pieces[at]}</code>@endif@endfor@endif</span>
