@import java.time.Instant
@param Instant time
<time datetime="${time.toString()}" data-format="day">${time.toString()}</time>
